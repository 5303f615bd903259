// Copying collection: the live objects of the condemned spaces move out, and the regions they leave are
// freed. A large object changes its space without moving.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/heap/space.h"

typedef struct {
    Space *condemned[2]; // the second may be NULL
    // Takes objects younger than `tenuring_threshold`, in at most `survivor_limit` regions. NULL for a
    // collection of the whole heap; otherwise the cards and the young roots stand in for the rest of it.
    Space *survivors;
    size_t survivor_limit;
    unsigned tenuring_threshold;
    Space *rest; // takes all other objects
} Evacuation;

// In a stopped world, on the active workers. If the heap has no room for some objects, they stay where they
// are, with all references to them correct; no region is freed, and `collection->has_failed` is set.
void evacuate(const Evacuation *evacuation, Collection *collection);
