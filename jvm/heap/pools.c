#include "jvm/heap/pools.h"

#include "jvm/heap/measure.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/sizing.h"

#include <string.h>

// A pause cannot begin while a thread is in here, and readers that race on a peak write the same value.
static MemoryUsage peaks[POOL_LIMIT], after_collection[POOL_LIMIT];
static ManagerReport managers[MANAGER_LIMIT];
void (*pools_listener)(unsigned manager);

static MemoryUsage measure_whole_heap(void) {
    size_t used = 0;
    FOR_EACH_REGION(region) {
        if (region->space)
            used += region->top - region_start(region) - region->dead_bytes;
    }
    return (MemoryUsage){regions_bytes(sizing.initial), used, regions_bytes(sizing.capacity),
                         regions_bytes(regions.count)};
}

void measure_pools(MemoryUsage pools[POOL_LIMIT]) {
    memset(pools, 0, POOL_LIMIT * sizeof *pools);
    if (heap_plan->measure)
        heap_plan->measure(pools);
    else
        pools[0] = measure_whole_heap();
    // Other cores may have allocated meanwhile, and java.lang.management insists on the order.
    for (unsigned i = 0; i < POOL_LIMIT; i++) {
        pools[i].maximum = MAX(pools[i].maximum, MAX(pools[i].committed, pools[i].used));
        pools[i].committed = MAX(pools[i].committed, pools[i].used);
    }
}

size_t measure_committed(const MemoryUsage pools[POOL_LIMIT]) {
    size_t bytes = 0;
    for (unsigned i = 0; i < POOL_LIMIT; i++)
        bytes += pools[i].committed;
    return MIN(bytes, heap_maximum_bytes());
}

static void note_peaks(const MemoryUsage pools[POOL_LIMIT]) {
    for (unsigned i = 0; i < POOL_LIMIT; i++)
        peaks[i] = (MemoryUsage){pools[i].initial, MAX(peaks[i].used, pools[i].used),
                                 MAX(peaks[i].committed, pools[i].committed),
                                 MAX(peaks[i].maximum, pools[i].maximum)};
}

static unsigned managed_pool_count(unsigned manager) {
    return pools_count() - (manager + 1 < pools_manager_count());
}

void measure_record(const Collection *collection) {
    unsigned index = collection->is_full ? pools_manager_count() - 1 : 0;
    ManagerReport *manager = &managers[index];
    manager->collection_count++;
    manager->total_nanoseconds += collection->end - collection->start;
    manager->start = collection->start;
    manager->end = collection->end;
    manager->worker_count = workers.active;
    manager->metaspace_before = collection->metaspace_before;
    manager->metaspace_after = collection->metaspace_after;
    manager->cause = collection_cause_names[collection->cause];
    memcpy(manager->before, collection->before, sizeof manager->before);
    memcpy(manager->after, collection->after, sizeof manager->after);
    memcpy(after_collection, collection->after, managed_pool_count(index) * sizeof(MemoryUsage));
    note_peaks(collection->before);
    note_peaks(collection->after);
    if (pools_listener)
        pools_listener(index);
}

unsigned pools_count(void) {
    return heap_plan->measure ? POOL_LIMIT : 1;
}

PoolReport pools_report(unsigned pool) {
    MemoryUsage pools[POOL_LIMIT];
    measure_pools(pools);
    note_peaks(pools);
    MemoryUsage collected = after_collection[pool];
    collected.initial = pools[pool].initial;
    collected.maximum = MAX(collected.maximum, pools[pool].maximum);
    return (PoolReport){heap_plan->pool_names[pool], pools[pool], peaks[pool], collected};
}

void pools_reset_peak(unsigned pool) {
    peaks[pool] = (MemoryUsage){0};
}

unsigned pools_manager_count(void) {
    return heap_plan->measure ? MANAGER_LIMIT : 1;
}

ManagerReport pools_report_manager(unsigned manager) {
    ManagerReport report = managers[manager];
    report.name = heap_plan->manager_names[manager];
    report.pool_count = managed_pool_count(manager);
    return report;
}
