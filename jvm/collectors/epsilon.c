// No collection at all: the baseline against which the cost of the others shows.
#include "jvm/heap/plan.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"

static Space space;

static void start(void) {
    sizing.capacity = regions.count;
    // As on HotSpot: nothing that a handler might do could free any memory.
    if (!options.is_set.exit_on_out_of_memory_error)
        options.exit_on_out_of_memory_error = true;
}

static char *allocate(Request *request) {
    return space_allocate(&space, request, regions.count);
}

const Plan epsilon_plan = {
    .name = "Epsilon",
    .barrier = BARRIER_NONE,
    .start = start,
    .allocate = allocate,
    .pool_names = {"Epsilon Heap"},
    .manager_names = {"Epsilon Heap"},
};
