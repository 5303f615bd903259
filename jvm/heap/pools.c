#include "jvm/heap/pools.h"

#include "jvm/heap/measure.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"

#include <string.h>

// A pause cannot begin while a thread is in here, and readers that race on a peak write the same value.
static MemoryUsage peaks[POOL_LIMIT], after_collection[POOL_LIMIT];
static ManagerReport managers[MANAGER_LIMIT];
static SpinLock managers_lock; // a cycle ends while other threads run
void (*pools_listener)(unsigned manager);

enum { MANAGER_YOUNG = 0, MANAGER_OLD = 1, MANAGER_Z_CYCLES = 0, MANAGER_Z_PAUSES = 1 };

static MemoryUsage measure_whole_heap(void) {
    size_t used = 0;
    FOR_EACH_REGION(region) {
        if (region->space)
            used += region_used_bytes(region);
    }
    return (MemoryUsage){regions_bytes(sizing.initial), used, regions_bytes(sizing.capacity),
                         regions_bytes(regions.count)};
}

void measure_pools(MemoryUsage pools[POOL_LIMIT]) {
    memset(pools, 0, POOL_LIMIT * sizeof *pools);
    if (heap_plan->measure)
        heap_plan->measure(pools);
    else
        pools[0] = heap_plan->layout ? heap_plan->layout->measure() : measure_whole_heap();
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
    bool is_young_only = heap_plan->measure && manager == MANAGER_YOUNG && heap_plan->style != STYLE_G1;
    return is_young_only ? POOL_OLD : pools_count();
}

static void charge(unsigned manager, const Collection *collection) {
    spin_lock(&managers_lock);
    managers[manager].total_nanoseconds += collection->end - collection->start;
    spin_unlock(&managers_lock);
}

static void count(unsigned index, const Collection *collection, unsigned worker_count) {
    ManagerReport *manager = &managers[index];
    spin_lock(&managers_lock);
    manager->collection_count++;
    manager->start = collection->start;
    manager->end = collection->end;
    manager->worker_count = worker_count;
    manager->metaspace_before = collection->metaspace_before;
    manager->metaspace_after = collection->metaspace_after;
    manager->cause = collection_cause_names[collection->cause];
    memcpy(manager->before, collection->before, sizeof manager->before);
    memcpy(manager->after, collection->after, sizeof manager->after);
    spin_unlock(&managers_lock);
    if (!collection->is_cycle_step)
        memcpy(after_collection, collection->after, managed_pool_count(index) * sizeof(MemoryUsage));
    note_peaks(collection->before);
    note_peaks(collection->after);
    if (pools_listener)
        pools_listener(index);
}

static unsigned manager_of(const Collection *collection) {
    if (heap_plan->style == STYLE_Z)
        return MANAGER_Z_PAUSES;
    return collection->is_full ? pools_manager_count() - 1 : MANAGER_YOUNG;
}

void measure_record(const Collection *collection) {
    if (!collection->is_cycle_step || heap_plan->style == STYLE_Z) {
        charge(manager_of(collection), collection);
        count(manager_of(collection), collection, workers.active);
    } else if (heap_plan->style == STYLE_CMS) {
        charge(MANAGER_OLD, collection);
    }
}

void measure_record_cycle(const Collection *cycle) {
    if (heap_plan->style == STYLE_Z) {
        charge(MANAGER_Z_CYCLES, cycle);
        count(MANAGER_Z_CYCLES, cycle, options.conc_gc_threads);
    } else if (heap_plan->style == STYLE_CMS) {
        count(MANAGER_OLD, cycle, options.conc_gc_threads);
    }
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
    return heap_plan->manager_names[1] ? MANAGER_LIMIT : 1;
}

static const char *action_of(unsigned manager) {
    if (heap_plan->style == STYLE_Z)
        return manager == MANAGER_Z_CYCLES ? "end of GC cycle" : "end of GC pause";
    return manager + 1 == pools_manager_count() ? "end of major GC" : "end of minor GC";
}

ManagerReport pools_report_manager(unsigned manager) {
    spin_lock(&managers_lock);
    ManagerReport report = managers[manager];
    spin_unlock(&managers_lock);
    report.action = action_of(manager);
    report.name = heap_plan->manager_names[manager];
    report.pool_count = managed_pool_count(manager);
    return report;
}
