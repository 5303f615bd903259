// Concurrent Mark Sweep: ParNew over an old generation of free lists, which cycles collect while the program
// runs (cms_cycle.h). This file decides when one starts. If the old generation has no room all the same,
// because the cycle came too late or the gaps are too small, the whole heap is compacted in a pause.
#include "jvm/collectors/cms_changes.h"
#include "jvm/collectors/cms_cycle.h"
#include "jvm/collectors/cms_old.h"
#include "jvm/collectors/generations.h"
#include "jvm/heap/concurrent.h"
#include "jvm/heap/marking.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

// These three are HotSpot's defaults. A small young generation keeps its own pauses short.
#define YOUNG_FOR_EACH_WORKER (64 * MIB * 13 / 10)
enum { DEFAULT_TENURING_THRESHOLD = 6, FIRST_CYCLE_OCCUPANCY = 50 };
enum { FORECAST_MARGIN = 2 };

// How quickly the old generation fills.
static struct {
    uint64_t last_time;
    double bytes_per_nanosecond; // a decaying peak
} growth;

static size_t directly_allocated; // bytes that have started old since the last young collection
static uint64_t sized_after_cycle;

static void start(void) {
    if (!options.is_set.max_tenuring_threshold)
        options.max_tenuring_threshold = DEFAULT_TENURING_THRESHOLD;
    bool is_sized = options.is_set.new_ratio || options.is_set.max_new_size;
    size_t worker_count = MIN(options.parallel_gc_threads, cpu_count());
    generations_start_within(SIZE_MAX, is_sized ? SIZE_MAX : worker_count * YOUNG_FOR_EACH_WORKER);
    cms_old_start();
    cms_cycle_start();
}

static bool is_cycle_due(void) {
    uint64_t percent =
        space_used_bytes(&generations_old) * 100 / regions_bytes(MAX(generations_old_limit(), (size_t)1));
    if (percent >= options.cms_initiating_occupancy_fraction)
        return true;
    if (options.use_cms_initiating_occupancy_only)
        return false;
    double needed =
        growth.bytes_per_nanosecond * (double)cms_history.duration + (double)generations_expected_promotion();
    return FORECAST_MARGIN * needed >= (double)cms_old_room() ||
           (cms_history.count == 0 && percent >= FIRST_CYCLE_OCCUPANCY);
}

static void consider_cycle(void) {
    if (concurrent_is_busy() || !pause_is_enabled())
        return;
    if (options.stress_concurrent_gc)
        concurrent_request(CAUSE_STRESS);
    else if (is_cycle_due())
        concurrent_request(CAUSE_CMS_OCCUPANCY);
}

static char *allocate_old(Request *request) {
    char *memory = cms_old_allocate(request);
    if (!memory)
        return NULL;
    size_t before = __atomic_fetch_add(&directly_allocated, request->size, __ATOMIC_RELAXED);
    if (regions_for(before) != regions_for(before + request->size))
        consider_cycle();
    return memory;
}

static char *allocate(Request *request) {
    return generations_allocate_with(request, allocate_old);
}

static char *promote(Worker *worker, Request *request) {
    char *memory = cms_old_promote(worker, request);
    if (memory && marking_is_active)
        cms_changes_note_promoted(worker, memory, memory + request->size);
    return memory;
}

static void give_back(Worker *worker, char *start, char *end) {
    if (marking_is_active)
        cms_changes_note_unused(worker, start, end);
    cms_old_return(start, end);
}

static ptrdiff_t shortfall;

static void sweep_if_short(Region *region) {
    if (__atomic_load_n(&shortfall, __ATOMIC_RELAXED) > 0)
        __atomic_fetch_sub(&shortfall, cms_old_sweep(region), __ATOMIC_RELAXED);
}

// If the sweep has not come far enough, the pause does as much of it as it needs.
static bool make_room(const Collection *collection) {
    size_t young_bytes = collection->before[POOL_EDEN].used + collection->before[POOL_SURVIVOR].used;
    size_t expected = MIN(generations_expected_promotion(), young_bytes);
    shortfall = (ptrdiff_t)(young_bytes + collection->needed_bytes - cms_old_room());
    if (shortfall > 0)
        workers_run_on_regions(cms_old_awaits_sweep, sweep_if_short);
    return expected < cms_old_room();
}

static void note_growth(size_t promoted) {
    uint64_t now = clock_monotonic();
    double rate = (double)(promoted + directly_allocated) / (double)(now - growth.last_time + 1);
    growth.bytes_per_nanosecond = MAX(rate, (3 * growth.bytes_per_nanosecond + rate) / 4);
    growth.last_time = now;
    directly_allocated = 0;
}

// Sizes change only in a pause, so those that a cycle calls for wait for the next young collection.
static void resize(void) {
    GenerationSizes *sizes = &generation_sizes;
    if (sized_after_cycle != cms_history.count) {
        sized_after_cycle = cms_history.count;
        sizes->old = sizing_fit(sizes->old, regions_for(space_used_bytes(&generations_old)));
        generations_follow_old_size();
    } else if (generations_old.region_count <= generations_old_limit()) {
        return;
    }
    generations_set_limits(generations_old.region_count);
}

static void collect_young(Collection *collection) {
    static const Promotion promotion = {promote, give_back, cms_old_scan_cards};
    if (marking_is_active)
        cms_changes_save_cards();
    if (cms_cycle_is_thorough(collection->cause))
        generations_tenure_all();
    cms_old_begin_promotion();
    size_t promoted = generations_collect_young(collection, &promotion);
    if (collection->has_failed)
        return;
    if (marking_is_active)
        cms_changes_note_large_objects();
    note_growth(promoted);
    resize();
    cms_cycle_note_young_collection();
}

static void collect_all(Collection *collection) {
    cms_cycle_abort();
    generations_collect_all(collection);
    cms_old_after_compaction();
    generations_follow_old_size();
    generations_resize(collection);
}

static void collect(Collection *collection) {
    if (collection->effort == EFFORT_LEAST && make_room(collection))
        collect_young(collection);
    else
        collect_all(collection);
    if (!collection->is_full && !collection->has_failed)
        consider_cycle();
}

static bool collect_concurrently(CollectionCause cause, UNUSED Effort effort) {
    if (cause == CAUSE_METADATA_THRESHOLD && !concurrent_is_busy())
        concurrent_request(cause);
    if (cause != CAUSE_SYSTEM_GC || !options.explicit_gc_invokes_concurrent)
        return cause == CAUSE_METADATA_THRESHOLD;
    concurrent_request(cause);
    concurrent_await();
    return true;
}

const Plan cms_plan = {
    .name = "Concurrent Mark Sweep",
    .barrier = BARRIER_CARD,
    .start = start,
    .allocate = allocate,
    .collect = collect,
    .collect_concurrently = collect_concurrently,
    .style = STYLE_CMS,
    .pool_names = {"Par Eden Space", "Par Survivor Space", "CMS Old Gen"},
    .manager_names = {"ParNew", "ConcurrentMarkSweep"},
    .generation_names = {"ParNew", "CMS"},
    .measure = generations_measure,
};
