// Marking, and sweeping the gaps between live objects into free lists. Nothing ever moves, so the heap can be
// too fragmented for an object while much of it is free.
#include "jvm/heap/free_lists.h"
#include "jvm/heap/mark.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/sizing.h"
#include "jvm/heap/tails.h"

static Space space;

static char *allocate(Request *request) {
    char *memory = free_lists_allocate(request);
    return memory ? memory : space_allocate(&space, request, sizing.capacity);
}

static void collect(Collection *collection) {
    mark_heap(collection);
    free_lists_sweep(collection);
    tails_balance(collection);
    size_t live = MAX(regions_for(space_used_bytes(&space)), space.large_count) + collection->needed_regions;
    sizing_set_capacity(
        MAX(sizing_fit(sizing.capacity, live), space.region_count + collection->needed_regions));
}

const Plan mark_sweep_plan = {
    .name = "MarkSweep",
    .barrier = BARRIER_NONE,
    .allocate = allocate,
    .collect = collect,
    .pool_names = {"MarkSweep Heap"},
    .manager_names = {"MarkSweep"},
};
