#include "jvm/heap/gc_log.h"

#include "jvm/heap/measure.h"
#include "jvm/heap/metaspace.h"
#include "jvm/heap/plan.h"
#include "jvm/runtime/log.h"
#include "kernel/clock.h"
#include "kernel/virtual.h"

#include <inttypes.h>
#include <stdio.h>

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
    if (heap_plan->style != STYLE_CLASSIC)
        log_line(now, "gc+init", LOG_INFO, "Concurrent Workers: %" PRIu64, options.conc_gc_threads);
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

static void log_generations(const Collection *collection) {
    const MemoryUsage *before = collection->before, *after = collection->after;
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "%s: " CHANGE " Eden: " CHANGE " From: " CHANGE,
            heap_plan->generation_names[0], CHANGE_OF(young_usage(before), young_usage(after)),
            CHANGE_OF(before[POOL_EDEN], after[POOL_EDEN]),
            CHANGE_OF(before[POOL_SURVIVOR], after[POOL_SURVIVOR]));
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "%s: " CHANGE, heap_plan->generation_names[1],
            CHANGE_OF(before[POOL_OLD], after[POOL_OLD]));
}

// The form of JDK 11, the last to have CMS.
static void log_short_change(const Collection *collection, const char *name, MemoryUsage before,
                             MemoryUsage after) {
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "%s: %zuK->%zuK(%zuK)", name, before.used / KIB,
            after.used / KIB, after.committed / KIB);
}

static void log_regions(const Collection *collection) {
    RegionCounts before = collection->regions_before, after = collection->regions_after;
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "Eden regions: %zu->%zu(%zu)", before.eden,
            after.eden, regions_for(collection->after[POOL_EDEN].committed));
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "Survivor regions: %zu->%zu(%zu)",
            before.survivor, after.survivor, regions_for(collection->after[POOL_SURVIVOR].committed));
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "Old regions: %zu->%zu", before.old, after.old);
    GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "Humongous regions: %zu->%zu", before.humongous,
            after.humongous);
}

static void log_metaspace(const Collection *collection) {
    size_t old_size = collection->metaspace_before / KIB, new_size = collection->metaspace_after / KIB;
    GC_LINE(collection, collection->end, "gc+metaspace", LOG_INFO, "Metaspace: " CHANGE, old_size, old_size,
            new_size, new_size);
}

static void log_spaces(const Collection *collection) {
    const MemoryUsage *before = collection->before, *after = collection->after;
    if (heap_plan->style == STYLE_G1) {
        log_regions(collection);
    } else if (heap_plan->style == STYLE_CMS) {
        log_short_change(collection, heap_plan->generation_names[0], young_usage(before), young_usage(after));
        log_short_change(collection, heap_plan->generation_names[1], before[POOL_OLD], after[POOL_OLD]);
    } else if (heap_plan->measure) {
        log_generations(collection);
    } else {
        GC_LINE(collection, collection->end, "gc+heap", LOG_INFO, "%s: " CHANGE, heap_plan->pool_names[0],
                CHANGE_OF(before[0], after[0]));
    }
    log_metaspace(collection);
}

static void log_phases(const Collection *collection, LogLevel level) {
    const char *indentation = heap_plan->style == STYLE_G1 && !collection->is_full ? "  " : "";
    for (const Phase *phase = collection->phases; phase < collection->phases + collection->phase_count;
         phase++)
        GC_LINE(collection, phase->end, "gc+phases", level, "%s%s %.3fms", indentation, phase->name,
                milliseconds(phase->start, phase->end));
}

static void log_details(const Collection *collection) {
    log_phases(collection, collection->is_full || heap_plan->style == STYLE_G1 ? LOG_INFO : LOG_DEBUG);
    if (collection->ran_out_of_room)
        GC_LINE(collection, collection->end, "gc", LOG_INFO, "%s", "To-space exhausted");
    else if (collection->has_failed)
        GC_LINE(collection, collection->end, "gc+promotion", LOG_INFO, "%s", "Promotion failed");
    if (collection->desired_survivor_bytes)
        log_ages(collection);
    log_spaces(collection);
}

typedef struct {
    char text[96];
} Title;

static Title title_of(const Collection *collection) {
    Title title;
    snprintf(title.text, sizeof title.text, collection->is_cycle_step ? "Pause %s" : "Pause %s (%s)",
             collection_name(collection), collection_cause_names[collection->cause]);
    return title;
}

static void log_collection(const Collection *collection) {
    Title title = title_of(collection);
    double duration = milliseconds(collection->start, collection->end);
    if (collection->is_cycle_step && heap_plan->style == STYLE_Z) {
        log_phases(collection, LOG_DEBUG);
        GC_LINE(collection, collection->end, "gc+phases", LOG_INFO, "%s %.3fms", title.text, duration);
        return;
    }
    GC_LINE(collection, collection->start, "gc+start", LOG_INFO, "%s", title.text);
    if (collection->is_cycle_step)
        log_phases(collection, LOG_DEBUG);
    else
        log_details(collection);
    GC_LINE(collection, collection->end, "gc", LOG_INFO, "%s %zuM->%zuM(%zuM) %.3fms", title.text,
            collection_used_bytes(collection->before) / MIB, collection_used_bytes(collection->after) / MIB,
            collection->heap_capacity / MIB, duration);
}

static const char *operation_of(const Collection *collection) {
    static const char *const steps[] = {
        [STYLE_CMS] = "CMSConcurrent", [STYLE_G1] = "G1Concurrent", [STYLE_Z] = "ZConcurrent"};
    if (collection->is_cycle_step)
        return steps[heap_plan->style];
    return collection->cause <= CAUSE_ERGONOMICS || !collection->is_full ? "CollectForAllocation"
                                                                         : "CollectFull";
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
             operation_of(pause->collections), start - pause->previous_end, pause->stopped - start,
             pause->resumed - pause->stopped, pause->resumed - start);
    log_end();
}

void gc_log_cycle_start(const Cycle *cycle) {
    if (!log_begin())
        return;
    if (heap_plan->style == STYLE_Z)
        GC_LINE(cycle, cycle->start, "gc+start", LOG_INFO, "Garbage Collection (%s)",
                collection_cause_names[cycle->cause]);
    else if (heap_plan->style == STYLE_G1)
        GC_LINE(cycle, cycle->start, "gc", LOG_INFO, "%s", "Concurrent Mark Cycle");
    log_end();
}

void gc_log_cycle_phase(const Cycle *cycle, const Phase *phase) {
    static const char *const tags[] = {
        [STYLE_CMS] = "gc", [STYLE_G1] = "gc+marking", [STYLE_Z] = "gc+phases"};
    if (!log_begin())
        return;
    if (phase->end)
        GC_LINE(cycle, phase->end, tags[heap_plan->style], LOG_INFO, "%s %.3fms", phase->name,
                milliseconds(phase->start, phase->end));
    else if (heap_plan->style != STYLE_Z)
        GC_LINE(cycle, phase->start, tags[heap_plan->style], LOG_INFO, "%s", phase->name);
    log_end();
}

#define SHARE "%8zuM (%zu%%)"
#define SHARE_OF(bytes) (bytes) / MIB, (bytes)*100 / heap_maximum_bytes()

// Of HotSpot's four columns, the middle ones are not measured.
static void log_z_row(const Collection *cycle, const char *name, size_t first, size_t last) {
    GC_LINE(cycle, cycle->end, "gc+heap", LOG_INFO, "%9s: " SHARE " %9s %18s %9s" SHARE, name,
            SHARE_OF(first), "-", "-", "", SHARE_OF(last));
}

static void log_z_cycle(const Collection *cycle, size_t allocated_bytes, bool is_aborted) {
    const char *cause = collection_cause_names[cycle->cause];
    size_t before = cycle->before[0].used, after = cycle->after[0].used, most = heap_maximum_bytes();
    if (is_aborted) {
        GC_LINE(cycle, cycle->end, "gc", LOG_INFO, "Garbage Collection (%s) Aborted", cause);
        return;
    }
    log_metaspace(cycle);
    GC_LINE(cycle, cycle->end, "gc+heap", LOG_INFO, "%22s%18s%22s%18s", "Mark Start", "Mark End",
            "Relocate Start", "Relocate End");
    log_z_row(cycle, "Capacity", cycle->before[0].committed, cycle->after[0].committed);
    log_z_row(cycle, "Used", before, after);
    log_z_row(cycle, "Allocated", 0, allocated_bytes);
    GC_LINE(cycle, cycle->end, "gc", LOG_INFO, "Garbage Collection (%s) %zuM(%zu%%)->%zuM(%zu%%)", cause,
            before / MIB, before * 100 / most, after / MIB, after * 100 / most);
}

void gc_log_cycle_end(const Collection *cycle, size_t allocated_bytes, bool is_aborted) {
    if (!log_begin())
        return;
    if (heap_plan->style == STYLE_Z) {
        log_z_cycle(cycle, allocated_bytes, is_aborted);
    } else if (heap_plan->style == STYLE_G1) {
        if (is_aborted)
            GC_LINE(cycle, cycle->end, "gc+marking", LOG_INFO, "%s", "Concurrent Mark Abort");
        GC_LINE(cycle, cycle->end, "gc", LOG_INFO, "Concurrent Mark Cycle %.3fms",
                milliseconds(cycle->start, cycle->end));
    } else if (is_aborted) {
        bool was_too_slow = pools_report_manager(pools_manager_count() - 1).cause ==
                            collection_cause_names[CAUSE_ALLOCATION_FAILURE];
        GC_LINE(cycle, cycle->end, "gc", LOG_INFO, "Concurrent mode %s",
                was_too_slow ? "failure" : "interrupted");
    } else {
        log_short_change(cycle, "Old", cycle->before[POOL_OLD], cycle->after[POOL_OLD]);
    }
    log_end();
}

void gc_log_stall(const Phase *stall, const char *thread_name) {
    if (!log_begin())
        return;
    log_line(stall->end, "gc", LOG_INFO, "%s (%s) %.3fms", stall->name, thread_name,
             milliseconds(stall->start, stall->end));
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
    if (heap_plan->style == STYLE_G1) {
        log_total(now, "garbage-first heap",
                  (MemoryUsage){.used = collection_used_bytes(pools), .committed = measure_committed(pools)});
        log_line(now, "gc+heap+exit", LOG_INFO, "  region size %zuK, %zu young (%zuK), %zu survivors (%zuK)",
                 regions.size / KIB, regions_for(young_usage(pools).used), young_usage(pools).used / KIB,
                 regions_for(pools[POOL_SURVIVOR].used), pools[POOL_SURVIVOR].used / KIB);
    } else if (heap_plan->measure) {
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
