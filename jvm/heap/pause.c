#include "jvm/heap/pause.h"

#include "jvm/heap/discovery.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/gc_log.h"
#include "jvm/heap/measure.h"
#include "jvm/heap/metaspace.h"
#include "jvm/heap/ownership.h"
#include "jvm/heap/plan.h"
#include "jvm/heap/references.h"
#include "jvm/heap/sizing.h"
#include "jvm/heap/tlab.h"
#include "jvm/heap/verify.h"
#include "jvm/jni/critical.h"
#include "jvm/linker/class_log.h"
#include "jvm/measuring/timeline.h"
#include "jvm/options/options.h"
#include "jvm/view/history.h"
#include "kernel/clock.h"

enum { REGIONS_FOR_EACH_WORKER = 16, BYTES_FOR_EACH_WORKER = 4 * MIB }; // each one's buffers waste a little

static bool is_enabled;
static bool is_relief_coming; // a thread is about to stop the world for an allocation
static uint64_t next_id, last_resumed;
static unsigned unlogged_count;

void pause_enable(void) {
    if (!heap_plan->collect && !heap_plan->collect_concurrently)
        return;
    size_t affordable =
        MAX(regions.count / REGIONS_FOR_EACH_WORKER, heap_maximum_bytes() / BYTES_FOR_EACH_WORKER);
    size_t count = MAX(MIN(options.parallel_gc_threads, MIN(cpu_count(), affordable)), (size_t)1);
    if (!workers_start(count) || !ownership_start())
        fatal_at_start("No memory for the collector's workers");
    discovery_note_free_bytes(heap_maximum_bytes());
    is_enabled = true;
}

bool pause_is_enabled(void) {
    return is_enabled;
}

uint64_t pause_next_id(void) {
    return __atomic_fetch_add(&next_id, 1, __ATOMIC_RELAXED);
}

static bool must_wait_for_critical_section(void) {
    const JavaThread *thread = java_thread_current();
    return thread ? jni_critical_forbids_collection(thread)
                  : __atomic_load_n(&jni_critical_threads, __ATOMIC_RELAXED) > 0;
}

static void stop_world_outside_critical_sections(void) {
    for (cpu_stop_world(); must_wait_for_critical_section(); cpu_stop_world()) {
        cpu_resume_world();
        while (must_wait_for_critical_section())
            thread_yield();
    }
}

static void begin(Pause *pause) {
    pause->count = 0;
    pause->requested = clock_monotonic();
    stop_world_outside_critical_sections();
    pause->stopped = clock_monotonic();
    pause->previous_end = last_resumed;
}

static void end(Pause *pause) {
    timeline_record_pause(pause);
    pause->resumed = last_resumed = clock_monotonic();
    history_record_pause(pause);
    unlogged_count += pause->count > 0;
    cpu_resume_world();
    if (pause->count > 0) {
        class_log_write_unloads();
        gc_log_pause(pause);
        __atomic_fetch_sub(&unlogged_count, 1, __ATOMIC_RELAXED);
        references_notify_pending();
    }
}

bool pause_is_unlogged(void) {
    return __atomic_load_n(&unlogged_count, __ATOMIC_RELAXED) > 0;
}

static void after_full_collection(void) {
    for (int is_weak = 0; is_weak < 2; is_weak++) {
        RootChunk *chunks = roots_take_young(is_weak);
        roots_visit_young(&chunks, NULL);
    }
    metaspace_after_collection();
}

// The first collection of a pause is charged with the time it took to stop the world.
static Collection *run(Pause *pause, const Collection *asked, void (*work)(Collection *collection)) {
    Collection *collection = &pause->collections[pause->count++];
    *collection = *asked;
    collection->start = pause->count == 1 ? MAX(pause->requested, pause->previous_end) : clock_monotonic();
    tlab_retire_all();
    if (options.verify_before_gc)
        verify_heap("before", collection->id);
    measure_pools(collection->before);
    collection->metaspace_before = metaspace_used();

    workers.active = workers.limit;
    collection->phase_start = clock_monotonic();
    work(collection);
    collection->is_full |= !heap_plan->measure && !collection->is_cycle_step;
    if (collection->is_full)
        after_full_collection();

    measure_pools(collection->after);
    collection->metaspace_after = metaspace_used();
    collection->heap_capacity = measure_committed(collection->after);
    discovery_note_free_bytes(regions_bytes(regions.free_count));
    if (options.verify_after_gc && !collection->has_failed)
        verify_heap("after", collection->id);
    collection->end = clock_monotonic();
    measure_record(collection);
    return collection;
}

static Collection *run_plan(Pause *pause, CollectionCause cause, Effort effort, size_t needed_bytes) {
    Collection asked = {cause, effort, regions_for(needed_bytes), .needed_bytes = needed_bytes,
                        .id = pause_next_id()};
    return run(pause, &asked, heap_plan->collect);
}

bool pause_run_step(const Collection *step, bool (*is_wanted)(void), void (*work)(Collection *)) {
    Pause pause;
    begin(&pause);
    if (is_wanted())
        run(&pause, step, work);
    end(&pause);
    return pause.count > 0;
}

static Collection *collect(Pause *pause, CollectionCause cause, Effort effort, size_t needed_bytes) {
    Collection *collection = run_plan(pause, cause, effort, needed_bytes);
    return collection->has_failed ? run_plan(pause, cause, EFFORT_FULL, needed_bytes) : collection;
}

void pause_collect(CollectionCause cause, Effort effort) {
    if (is_enabled && !(heap_plan->collect_concurrently && heap_plan->collect_concurrently(cause, effort)))
        pause_collect_now(cause, effort);
}

void pause_collect_now(CollectionCause cause, Effort effort) {
    Pause pause;
    begin(&pause);
    collect(&pause, cause, effort, 0);
    end(&pause);
}

static bool escalate(Pause *pause, Shortage *shortage) {
    for (Effort effort = EFFORT_LEAST; !shortage->retry(shortage);) {
        if (effort > EFFORT_UTMOST)
            return false;
        const Collection *last = collect(pause, CAUSE_ALLOCATION_FAILURE, effort, shortage->size);
        if (last->exceeds_overhead_limit) {
            shortage->failure = OUT_OF_GC_OVERHEAD;
            return false;
        }
        effort = MAX(last->effort, last->is_full ? EFFORT_FULL : EFFORT_LEAST) + 1;
    }
    return true;
}

// Cores tend to run out together. One of them collects, and the others wait to be stopped by it.
bool pause_relieve(JavaThread *thread, Shortage *shortage) {
    if (!is_enabled)
        return false;
    if (heap_plan->relieve)
        return heap_plan->relieve(thread, shortage);
    for (unsigned rounds = 0; __atomic_exchange_n(&is_relief_coming, true, __ATOMIC_ACQUIRE);
         cpu_relax(&rounds)) {
        java_thread_poll(thread);
        if (shortage->retry(shortage))
            return true;
    }
    Pause pause;
    begin(&pause);
    is_relief_coming = false;
    bool is_relieved = escalate(&pause, shortage);
    end(&pause);
    return is_relieved;
}
