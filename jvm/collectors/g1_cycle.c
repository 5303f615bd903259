#include "jvm/collectors/g1.h"

#include "jvm/heap/concurrent.h"
#include "jvm/heap/cycle.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/layout.h"
#include "jvm/heap/marking.h"
#include "jvm/heap/pause.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

#include <stdlib.h>

#define REMARK_TRACING_TIME MILLISECOND
#define STRESS_INTERVAL MILLISECOND
enum { REMARK_ATTEMPTS = 4, SCANNED_BETWEEN_POLLS = 8 * KIB, CORES_FOR_EACH_THREAD = 4 };

static bool *is_unmarked; // by region: none of its mark bits is set
static Region **ranked;
static unsigned remarks_left;
static uint64_t start_time; // zero once the model knows what the cycle took

static bool is_small_and_old(const Region *region) {
    return region->space == &g1.old && !region->head;
}

static bool has_marks_to_clear(const Region *region) {
    return is_small_and_old(region) && !is_unmarked[region - regions.table];
}

static void clear_marks(Region *region) {
    mark_bits_clear(region);
    is_unmarked[region - regions.table] = true;
}

static void clear_marks_concurrently(Region *region, UNUSED unsigned thread) {
    clear_marks(region);
}

void g1_cycle_clear_marks(bool has_marked_all) {
    if (has_marked_all)
        memset(is_unmarked, false, regions.limit * sizeof *is_unmarked);
    if (g1.phase != G1_MARKING || has_marked_all)
        workers_run_on_regions(has_marks_to_clear, clear_marks);
}

// Promotion goes on in a fresh region, so every region is either wholly subject to marking or not at all.
void g1_cycle_begin(CollectionCause cause) {
    g1.phase = G1_MARKING;
    g1.promoted_bytes = 0;
    g1.old.current = NULL;
    start_time = clock_monotonic();
    FOR_EACH_REGION(region) {
        if (region->space != &g1.old)
            continue;
        if (region->head == region)
            mark_bits_clear(region);
        is_unmarked[region - regions.table] = false;
        marking_set_limit(region, region->top);
    }
    marking_begin((MarkingRules){.is_snapshot = true});
    concurrent_request(cause);
}

void g1_cycle_end_mixed(void) {
    remembered_sets_end();
    if (g1.phase != G1_MARKING)
        g1.phase = G1_YOUNG_ONLY;
}

static void report_time(unsigned factor) {
    if (start_time)
        g1_model_learn_cycle(factor * (clock_monotonic() - start_time));
    start_time = 0;
}

// A cycle that the program has outrun is taken to be half done, so that the next starts earlier.
void g1_cycle_abandon(CollectionCause cause) {
    if (cause == CAUSE_G1_COMPACTION)
        report_time(2);
    start_time = 0;
    concurrent_abort();
    marking_forget();
    g1_cycle_end_mixed();
}

static void release_if_dead(Region *region) {
    LiveRun run = live_runs_of(region);
    size_t top = (uintptr_t)region->top >> REF_SHIFT;
    if (region->has_unswept_dead && mark_bits_find(run.end, top, true) == top) {
        region_release(region);
        is_unmarked[region - regions.table] = true;
    }
}

// The last entries of the logs may lead to any amount of work, which is better done concurrently.
static void remark(Collection *collection) {
    if (--remarks_left > 0 && !marking_drain_within(REMARK_TRACING_TIME))
        return;
    marking_finish(collection, NULL);
    workers_run_on_regions(is_small_and_old, release_if_dead);
    g1_policy_plan(collection);
    collection_end_phase(collection, "Reclaim Empty Regions");
}

static bool was_marked(const Region *region) {
    return region->has_unswept_dead;
}

static void count_live_words(Region *region, UNUSED unsigned thread) {
    uint32_t words = 0;
    for (size_t card = card_of(region_start(region)); card < card_of(region_end(region)); card++)
        words += count_bits(mark_bits[card]);
    region->live_words = words;
}

static void choose_candidates(void) {
    size_t count = 0;
    FOR_EACH_REGION(region) {
        if (was_marked(region))
            ranked[count++] = region;
    }
    remembered_sets_begin(ranked, g1_policy_rank(ranked, count),
                          MAX(concurrent_thread_count(), workers.limit));
}

ALWAYS_INLINE void list_slots(void *thread, Ref *first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Ref target = plain_load(&first[i]);
        if (*region_flags_of(target) & REGION_TRACKED)
            remembered_sets_add(*(unsigned *)thread, &first[i], target);
    }
}

// Turns the dead objects into fillers. Pauses skip them by their marks until it has done.
static bool scrub(Region *region) {
    char *gap = region_start(region);
    for (LiveRun run = live_runs_of(region);; gap = (char *)(run.end << REF_SHIFT)) {
        bool has_run = live_run_next(&run, region);
        if (gap < (char *)(run.start << REF_SHIFT))
            cards_fill(gap, (char *)(run.start << REF_SHIFT) - gap);
        if (!has_run)
            break;
        if (UNLIKELY(concurrent_is_awaited()) && !concurrent_poll())
            return false;
    }
    region->has_unswept_dead = false;
    return true;
}

// What is promoted to above the present top is listed by the pause that promotes it.
static void rebuild(Region *region, unsigned thread) {
    if (was_marked(region) && !scrub(region))
        return;
    char *top = region->top;
    for (char *start = region_start(region); start < top && concurrent_poll() && remembered_sets_count() > 0;
         start += SCANNED_BETWEEN_POLLS)
        layout_visit_between(cards_first_object(region, start), start,
                             MIN(start + SCANNED_BETWEEN_POLLS, top), list_slots, &thread);
}

static bool may_hold_references(const Region *region) {
    return region->space == &g1.old && !region_holds_primitive_array(region);
}

static void cleanup(UNUSED Collection *collection) {
    marking_forget();
}

static bool rebuild_remembered_sets(void) {
    if (!concurrent_run_on_regions(was_marked, count_live_words))
        return false;
    choose_candidates();
    return concurrent_run_on_regions(may_hold_references, rebuild);
}

static bool clear_for_next_mark(void) {
    return concurrent_run_on_regions(has_marks_to_clear, clear_marks_concurrently);
}

static bool mark(Cycle *cycle) {
    remarks_left = REMARK_ATTEMPTS;
    do {
        if (!cycle_run_phase(cycle, "Concurrent Mark", marking_trace) ||
            !concurrent_pause(cycle->id, "Remark", remark))
            return false;
    } while (marking_is_active);
    return true;
}

static void run_cycle(CollectionCause cause) {
    Cycle cycle;
    cycle_begin(&cycle, cause);
    bool is_complete =
        cycle_run_phase(&cycle, "Concurrent Scan Root Regions", marking_scan_root_regions) && mark(&cycle) &&
        cycle_run_phase(&cycle, "Concurrent Rebuild Remembered Sets", rebuild_remembered_sets) &&
        concurrent_pause(cycle.id, "Cleanup", cleanup) &&
        cycle_run_phase(&cycle, "Concurrent Cleanup for Next Mark", clear_for_next_mark);
    if (is_complete)
        report_time(1);
    cycle_end(&cycle, !is_complete);
    g1.phase = remembered_sets_count() > 0 ? G1_PREPARE_MIXED : G1_YOUNG_ONLY;
    if (g1.phase == G1_YOUNG_ONLY)
        remembered_sets_end();
    while (options.stress_concurrent_gc && g1.phase != G1_MARKING) {
        concurrent_sleep(STRESS_INTERVAL);
        pause_collect_now(CAUSE_STRESS, EFFORT_LEAST);
    }
}

void g1_cycle_start(void) {
    is_unmarked = calloc(regions.limit, sizeof *is_unmarked);
    ranked = malloc(regions.limit * sizeof(Region *));
    if (!is_unmarked || !ranked)
        fatal_at_start("No memory for G1's tables");
    size_t cores = MIN(options.parallel_gc_threads, cpu_count());
    concurrent_start(run_cycle, (cores + CORES_FOR_EACH_THREAD / 2) / CORES_FOR_EACH_THREAD);
    marking_start();
}
