#include "jvm/heap/free_lists.h"

#include "jvm/heap/mark_bits.h"

typedef struct Gap {
    struct Gap *next;
    size_t size;
} Gap;

enum { LIST_COUNT = 32, FIT_ATTEMPTS = 8 };

// List n has the gaps of at least 2^n bytes that are too small for the next.
typedef struct {
    Gap *first[LIST_COUNT], *last[LIST_COUNT];
} Lists;

static Lists lists;
static SpinLock lock;

static unsigned list_for(size_t size) {
    return 63 - __builtin_clzl(size);
}

static void add_gap(Lists *to, char *start, size_t size) {
    if (size < sizeof(Gap))
        return;
    unsigned list = list_for(size);
    *(Gap *)start = (Gap){to->first[list], size};
    if (!to->first[list])
        to->last[list] = (Gap *)start;
    to->first[list] = (Gap *)start;
}

static void merge(const Lists *found) {
    spin_lock(&lock);
    for (unsigned list = 0; list < LIST_COUNT; list++) {
        if (found->last[list]) {
            found->last[list]->next = lists.first[list];
            lists.first[list] = found->first[list];
        }
    }
    spin_unlock(&lock);
}

static void sweep_region(Region *region) {
    Lists found = {0};
    char *gap = region_start(region);
    region->live_words = 0;
    for (LiveRun run = live_runs_of(region); live_run_next(&run, region);) {
        add_gap(&found, gap, (char *)ref_object(run.start) - gap);
        gap = (char *)(run.end << REF_SHIFT);
        region->live_words += run.end - run.start;
    }
    if (region->live_words == 0)
        return;
    region->top = region_usable_end(region);
    region->dead_bytes = region->top - region_start(region) - ((size_t)region->live_words << REF_SHIFT);
    add_gap(&found, gap, region->top - gap);
    merge(&found);
}

void free_lists_sweep(Collection *collection) {
    lists = (Lists){0};
    workers_run_on_regions(region_is_small, sweep_region);
    FOR_EACH_REGION(region) {
        if (region->space && region_is_small(region) && region->live_words == 0)
            region_release(region);
    }
    collection_end_phase(collection, "Sweeping Phase");
}

// The smallest gaps go first, which saves the big ones for big objects.
static Gap *take_gap(size_t least) {
    for (unsigned list = list_for(least); list < LIST_COUNT; list++) {
        Gap **link = &lists.first[list];
        for (unsigned attempt = 0; *link && attempt < FIT_ATTEMPTS; attempt++, link = &(*link)->next) {
            Gap *gap = *link;
            if (gap->size >= least) {
                *link = gap->next;
                return gap;
            }
        }
    }
    return NULL;
}

char *free_lists_allocate(Request *request) {
    if (size_is_large(request->least))
        return NULL;
    spin_lock(&lock);
    Gap *gap = take_gap(request->least);
    if (gap) {
        request->size = MIN(request->size, gap->size);
        add_gap(&lists, (char *)gap + request->size, gap->size - request->size);
        region_of(object_ref(gap))->dead_bytes -= request->size;
    }
    spin_unlock(&lock);
    return (char *)gap;
}
