// Sliding compaction, in one pass over the heap.
//
// An object's new address follows from the mark bits alone: its region's target, plus the marked words before
// it. So references are updated as their holders move, and objects need no forwarding word. A region that is
// nearly all alive stays where it is.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/heap/space.h"

// After mark_heap, on the active workers. Leaves every live object in `into`.
void compact_heap(Space *into, Collection *collection);
