#include "jvm/collectors/cms_cycle.h"

#include "jvm/collectors/cms_changes.h"
#include "jvm/collectors/cms_old.h"
#include "jvm/collectors/generations.h"
#include "jvm/heap/concurrent.h"
#include "jvm/heap/cycle.h"
#include "jvm/heap/marking.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

// A pause scans all of Eden, dead objects too. Above this size it is worth emptying first.
#define SMALL_EDEN (4 * MIB)
#define PRECLEAN_INTERVAL (20 * MILLISECOND)
enum { FEW_CARDS = 500, CORES_FOR_EACH_THREAD = 4 };

CmsHistory cms_history;

static bool are_marks_clear;
static volatile uint64_t young_collections;
static Thread *leader; // while it waits for one of them

void cms_cycle_note_young_collection(void) {
    young_collections++;
    if (leader)
        thread_unpark(leader);
}

// Large objects are mostly arrays of primitives, which need no scan.
static bool is_eden_small(void) {
    return regions_bytes(generations_eden.region_count - generations_eden.large_count) <= SMALL_EDEN;
}

// A young collection that finds no room would turn into a full one, and waste the cycle.
static bool is_young_collection_safe(void) {
    return 2 * generations_expected_promotion() < cms_old_room();
}

static bool empty_eden(CollectionCause cause, bool is_forced) {
    if (concurrent_poll() && (is_forced || !is_eden_small()) && is_young_collection_safe())
        pause_collect_now(cause, EFFORT_LEAST);
    return concurrent_poll();
}

static void initial_mark(Collection *collection) {
    FOR_EACH_REGION(region) {
        if (region->space == &generations_old)
            marking_set_limit(region, region_end(region));
    }
    are_marks_clear = false;
    marking_begin((MarkingRules){.is_snapshot = false});
    cms_changes_scan_young();
    collection_end_phase(collection, "Scan Roots");
}

// It goes on while it gains on the program.
static bool preclean(void) {
    for (size_t last = SIZE_MAX;;) {
        size_t cards = cms_changes_preclean();
        if (!marking_trace())
            return false;
        if (cards <= FEW_CARDS || cards > last - last / 3)
            return true;
        last = cards;
    }
}

static bool preclean_until_young_collection(void) {
    uint64_t deadline = clock_monotonic() + options.cms_max_abortable_preclean_time * MILLISECOND;
    leader = thread_current();
    for (uint64_t seen = young_collections; seen == young_collections && clock_monotonic() < deadline;)
        if (!concurrent_sleep(PRECLEAN_INTERVAL) || (seen == young_collections && !preclean()))
            break;
    leader = NULL;
    return preclean();
}

static void remark(Collection *collection) {
    cms_changes_rescan();
    collection_end_phase(collection, "Rescan");
    marking_finish(collection, NULL);
    cms_old_forget_gaps();
}

static void sweep_region(Region *region, UNUSED unsigned thread) {
    cms_old_sweep(region);
}

static bool sweep(void) {
    return concurrent_run_on_regions(cms_old_awaits_sweep, sweep_region);
}

static bool reset(void) {
    return are_marks_clear = marking_clear();
}

// When a thread has asked for the cycle, it does not wait for the program to fill Eden.
static bool prepare_remark(Cycle *cycle) {
    bool may_wait = cycle->cause == CAUSE_CMS_OCCUPANCY && !options.cms_scavenge_before_remark;
    if (may_wait && !is_eden_small() && is_young_collection_safe() &&
        !cycle_run_phase(cycle, "Concurrent Abortable Preclean", preclean_until_young_collection))
        return false;
    return empty_eden(CAUSE_CMS_FINAL_REMARK, options.cms_scavenge_before_remark);
}

static bool mark_and_sweep(Cycle *cycle) {
    return concurrent_pause(cycle->id, "Initial Mark", initial_mark) &&
           cycle_run_phase(cycle, "Concurrent Mark", marking_trace) &&
           cycle_run_phase(cycle, "Concurrent Preclean", preclean) && prepare_remark(cycle) &&
           concurrent_pause(cycle->id, "Remark", remark) && cycle_run_phase(cycle, "Concurrent Sweep", sweep);
}

static void run_cycle(CollectionCause cause) {
    bool is_thorough = cms_cycle_is_thorough(cause);
    if ((are_marks_clear || reset()) &&
        empty_eden(is_thorough ? cause : CAUSE_CMS_INITIAL_MARK, is_thorough)) {
        Cycle cycle;
        cycle_begin(&cycle, cause);
        bool has_swept = mark_and_sweep(&cycle);
        if (has_swept) {
            marking_forget();
            cms_history = (CmsHistory){cms_history.count + 1, clock_monotonic() - cycle.start};
            cycle_run_phase(&cycle, "Concurrent Reset", reset);
        }
        cycle_end(&cycle, !has_swept);
    }
    if (options.stress_concurrent_gc && concurrent_sleep(MILLISECOND))
        concurrent_request(CAUSE_STRESS);
}

void cms_cycle_start(void) {
    concurrent_start(run_cycle,
                     (options.parallel_gc_threads + CORES_FOR_EACH_THREAD - 1) / CORES_FOR_EACH_THREAD);
    marking_start();
    cms_changes_start();
}

void cms_cycle_abort(void) {
    concurrent_abort();
    if (marking_is_active)
        cms_changes_forget();
    marking_forget();
    are_marks_clear = false;
}
