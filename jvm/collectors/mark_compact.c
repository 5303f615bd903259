// Marking, and sliding the live objects together. It needs no spare half and leaves no fragments, and pays
// for that with a second pass.
#include "jvm/heap/compact.h"
#include "jvm/heap/defragment.h"
#include "jvm/heap/mark.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/sizing.h"

static Space space;

static char *allocate(Request *request) {
    return space_allocate(&space, request, sizing.capacity);
}

static void collect(Collection *collection) {
    mark_heap(collection);
    compact_heap(&space, collection);
    defragment_if_needed(collection);
    sizing_adapt(space.region_count + collection->needed_regions);
}

const Plan mark_compact_plan = {
    .name = "MarkCompact",
    .barrier = BARRIER_NONE,
    .allocate = allocate,
    .collect = collect,
    .pool_names = {"MarkCompact Heap"},
    .manager_names = {"MarkCompact"},
};
