// Allocation without moving: the gaps between live objects, in lists by size.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/heap/space.h"

// After mark_heap, on the active workers. Rebuilds the lists from the mark bits, and frees empty regions.
void free_lists_sweep(Collection *collection);
// A gap or a part of one, not zeroed; NULL if none is big enough. For any core.
char *free_lists_allocate(Request *request);
