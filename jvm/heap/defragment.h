// Making room for a large object when the free regions are scattered. Whole regions, and the large arrays in
// them, slide together by page-table edits. Nothing is copied.
#pragma once

#include "jvm/heap/collection.h"

// After a full collection that left objects and fillers covering all regions. Calls tails_balance. Slides
// nothing unless the heap must give up regions at its end, or the waiting allocation needs it and will then
// fit.
void defragment_if_needed(Collection *collection);
