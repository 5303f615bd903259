// Copying between two halves. The program fills one; a collection copies what is alive to the other, and the
// two change roles. Its cost follows the live data alone, and it pays for that with half of the heap.
#include "jvm/heap/compact.h"
#include "jvm/heap/defragment.h"
#include "jvm/heap/evacuate.h"
#include "jvm/heap/mark.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/sizing.h"

static Space halves[2];
static Space *from = &halves[0], *to = &halves[1];

// The regions in use, and those kept free for their copies. Large objects are never copied.
static size_t footprint(void) {
    return 2 * from->region_count - from->large_count;
}

static size_t footprint_of(size_t needed_regions, bool is_large) {
    return is_large ? needed_regions : 2 * needed_regions;
}

static char *allocate(Request *request) {
    size_t needed = request_regions(request);
    bool may_grow = footprint() + footprint_of(needed, size_is_large(request->least)) <= sizing.capacity;
    return space_allocate(from, request, may_grow ? regions.count : 0);
}

static void collect(Collection *collection) {
    evacuate(&(Evacuation){.condemned = {from}, .rest = to}, collection);
    // Copies can need more room than their originals, since no object may straddle two regions.
    if (collection->has_failed) {
        mark_heap(collection);
        compact_heap(to, collection);
        collection->has_failed = false;
    }
    Space *emptied = from;
    from = to;
    to = emptied;
    defragment_if_needed(collection);
    sizing_adapt(footprint() + footprint_of(collection->needed_regions, collection->needed_regions > 1));
}

const Plan semispace_plan = {
    .name = "SemiSpace",
    .barrier = BARRIER_NONE,
    .allocate = allocate,
    .collect = collect,
    .pool_names = {"SemiSpace Heap"},
    .manager_names = {"SemiSpace"},
};
