// How big the heap is. Sizes are counted in regions.
#pragma once

#include "jvm/heap/region.h"

typedef struct {
    size_t initial;
    bool is_initial_chosen; // by the user, who then expects all of it to be used
    size_t capacity;        // how many may be in use before a collection; from `initial` to regions.count
} Sizing;

extern Sizing sizing;

// Fills in the sizes that the options leave open, and reserves the heap. Exits if that cannot be done.
void sizing_start(void);

// The capacity nearest to `current` that leaves between MinHeapFreeRatio and MaxHeapFreeRatio free.
size_t sizing_fit(size_t current, size_t live);
// After a full collection: sets the capacity, and gives back the pages beyond it.
void sizing_set_capacity(size_t capacity);

// What a plan with one generation does after a collection.
static inline void sizing_adapt(size_t live) {
    sizing_set_capacity(sizing_fit(sizing.capacity, live));
}
