#include "jvm/heap/gc_log.h"

#include "jvm/heap/measure.h"
#include "jvm/heap/metaspace.h"
#include "jvm/heap/plan.h"
#include "jvm/runtime/log.h"
#include "kernel/clock.h"
#include "kernel/virtual.h"

#include <inttypes.h>

#define GC_LINE(collection, time, tags, level, format, ...) \
    log_line(time, tags, level, "GC(%" PRIu64 ") " format, (collection)->id, __VA_ARGS__)
#define CHANGE "%zuK(%zuK)->%zuK(%zuK)"
#define CHANGE_OF(before, after) \
    (before).used / KIB, (before).committed / KIB, (after).used / KIB, (after).committed / KIB

const char *const collection_cause_names[] = {
#define X(constant, name) name,
    COLLECTION_CAUSES(X)
#undef X
};

static double milliseconds(uint64_t start, uint64_t end) {
    return (double)(end - start) / 1e6;
}

static MemoryUsage young_usage(const MemoryUsage pools[POOL_LIMIT]) {
    return (MemoryUsage){.used = pools[POOL_EDEN].used + pools[POOL_SURVIVOR].used,
                         .committed = pools[POOL_EDEN].committed + pools[POOL_SURVIVOR].committed};
}

void gc_log_start(void) {
    uint64_t now = clock_monotonic();
    if (!log_begin())
        return;
    log_line(now, "gc", LOG_INFO, "Using %s", heap_plan->name);
    log_line(now, "gc+init", LOG_INFO, "CPUs: %u total, %u available", cpu_count(), cpu_count());
    log_line(now, "gc+init", LOG_INFO, "Memory: %zuM", physical_total_bytes() / MIB);
    log_line(now, "gc+init", LOG_INFO, "Compressed Oops: Enabled (Zero based)");
    log_line(now, "gc+init", LOG_INFO, "Heap Region Size: %zuK", regions.size / KIB);
    log_line(now, "gc+init", LOG_INFO, "Heap Initial Capacity: %zuM", options.initial_heap_size / MIB);
    log_line(now, "gc+init", LOG_INFO, "Heap Max Capacity: %zuM", options.max_heap_size / MIB);
    log_line(now, "gc+init", LOG_INFO, "Pre-touch: %s", options.always_pre_touch ? "Enabled" : "Disabled");
    log_line(now, "gc+init", LOG_INFO, "Parallel Workers: %" PRIu64, options.parallel_gc_threads);
    log_end();
}

static void log_ages(const Collection *collection) {
    GC_LINE(collection, collection->end, "gc+age", LOG_DEBUG,
            "Desired survivor size %zu bytes, new threshold %u (max threshold %" PRIu64 ")",
            collection->desired_survivor_bytes, collection->tenuring_threshold,
            options.max_tenuring_threshold);
    GC_LINE(collection, collection->end, "gc+age", LOG_TRACE,
            "Age table with threshold %u (max threshold %" PRIu64 ")", collection->tenuring_threshold,
            options.max_tenuring_threshold);
    size_t total = 0;
    for (unsigned age = 1; age < AGE_COUNT; age++) {
        size_t bytes = collection->bytes_by_age[age];
        total += bytes;
        if (bytes > 0)
            GC_LINE(collection, collection->end, "gc+age", LOG_TRACE, "- age %3u: %10zu bytes, %10zu total",
                    age, bytes, total);
    }
}

static void log_spaces(const Collection *collection) {
    const MemoryUsage *before = collection->before, *after = collection->after;
    if (heap_plan->measure) {
        GC_LINE(collection, collection->end, "gc+heap", LOG_INFO,
                "%s: " CHANGE " Eden: " CHANGE " From: " CHANGE, heap_plan->generation_names[0],
                CHANGE_OF(young_usage(before), young_usage(after)),
                CHANGE_OF(before[POOL_EDEN], after[POOL_EDEN]),
                CHANGE_OF(before[POOL_SURVIVOR], after[POOL_SURVIVOR]));
        GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "%s: " CHANGE,
                heap_plan->generation_names[1], CHANGE_OF(before[POOL_OLD], after[POOL_OLD]));
    } else {
        GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "%s: " CHANGE, heap_plan->pool_names[0],
                CHANGE_OF(before[0], after[0]));
    }
    size_t old_size = collection->metaspace_before / KIB, new_size = collection->metaspace_after / KIB;
    GC_LINE(collection, collection->end, "gc+metaspace", LOG_INFO, "Metaspace: " CHANGE, old_size, old_size,
            new_size, new_size);
}

static void log_collection(const Collection *collection) {
    const char *kind = collection->is_full ? "Full" : "Young",
               *cause = collection_cause_names[collection->cause];
    GC_LINE(collection, collection->start, "gc+start", LOG_INFO, "Pause %s (%s)", kind, cause);
    for (const Phase *phase = collection->phases; phase < collection->phases + collection->phase_count;
         phase++)
        GC_LINE(collection, phase->end, "gc+phases", collection->is_full ? LOG_INFO : LOG_DEBUG, "%s %.3fms",
                phase->name, milliseconds(phase->start, phase->end));
    if (collection->has_failed)
        GC_LINE(collection, collection->end, "gc+promotion", LOG_INFO, "%s", "Promotion failed");
    if (collection->desired_survivor_bytes)
        log_ages(collection);
    log_spaces(collection);
    GC_LINE(collection, collection->end, "gc", LOG_INFO, "Pause %s (%s) %zuM->%zuM(%zuM) %.3fms", kind, cause,
            collection_used_bytes(collection->before) / MIB, collection_used_bytes(collection->after) / MIB,
            collection->heap_capacity / MIB, milliseconds(collection->start, collection->end));
}

void gc_log_pause(const Pause *pause) {
    if (!log_begin())
        return;
    for (unsigned i = 0; i < pause->count; i++)
        log_collection(&pause->collections[i]);
    uint64_t start = pause->collections[0].start;
    log_line(pause->resumed, "safepoint", LOG_INFO,
             "Safepoint \"%s\", Time since last: %" PRIu64 " ns, Reaching safepoint: %" PRIu64
             " ns, At safepoint: %" PRIu64 " ns, Total: %" PRIu64 " ns",
             pause->collections[0].cause <= CAUSE_ERGONOMICS ? "CollectForAllocation" : "CollectFull",
             start - pause->previous_end, pause->stopped - start, pause->resumed - pause->stopped,
             pause->resumed - start);
    log_end();
}

static void log_total(uint64_t now, const char *name, MemoryUsage usage) {
    log_line(now, "gc+heap+exit", LOG_INFO, " %-15s total %zuK, used %zuK", name, usage.committed / KIB,
             usage.used / KIB);
}

static void log_share(uint64_t now, const char *name, MemoryUsage usage) {
    log_line(now, "gc+heap+exit", LOG_INFO, "  %s space %zuK, %zu%% used", name, usage.committed / KIB,
             usage.used * 100 / usage.committed);
}

void gc_log_finish(void) {
    uint64_t now = clock_monotonic();
    MemoryUsage pools[POOL_LIMIT];
    if (!log_begin())
        return;
    measure_pools(pools);
    log_line(now, "gc+heap+exit", LOG_INFO, "Heap");
    if (heap_plan->measure) {
        log_total(now, heap_plan->generation_names[0], young_usage(pools));
        log_share(now, "eden", pools[POOL_EDEN]);
        log_share(now, "from", pools[POOL_SURVIVOR]);
        log_share(now, "to  ", (MemoryUsage){.committed = pools[POOL_SURVIVOR].committed});
        log_total(now, heap_plan->generation_names[1], pools[POOL_OLD]);
    } else {
        log_total(now, heap_plan->pool_names[0], pools[0]);
    }
    log_line(now, "gc+heap+exit", LOG_INFO, " Metaspace       used %zuK", metaspace_used() / KIB);
    log_end();
}
