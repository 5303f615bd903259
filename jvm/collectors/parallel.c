// Parallel Scavenge with Parallel Old. It sizes the generations toward three goals, in this order: pauses
// within MaxGCPauseMillis, a share of time within GCTimeRatio, and a small heap.
#include "jvm/collectors/generations.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

#define FIRST_YOUNG_SIZE (32 * MIB)
// Under a hypervisor or an operating system, the first touch of a page costs more than many later ones.
#define FIRST_TOUCH_NANOSECONDS_FOR_EACH_BYTE 0.25
enum { OVERHEAD_COLLECTIONS = 5 }; // in a row, as on HotSpot

// Decaying averages for one kind of collection, in nanoseconds.
typedef struct {
    double pause, period;
    uint64_t last_end;
} History;

static History young_history, full_history;
static uint64_t collecting_time;
static unsigned futile_collections;

// The young generation's largest size so far, and `collecting_time` when it got there.
static size_t touched_young;
static uint64_t time_at_growth;

static void start(void) {
    bool starts_small =
        options.use_adaptive_size_policy && !sizing.is_initial_chosen && !options.is_set.new_ratio;
    generations_start_within(starts_small ? FIRST_YOUNG_SIZE : SIZE_MAX, SIZE_MAX);
    touched_young = generation_sizes.young;
}

static double blend(double average, double sample) {
    return average == 0 ? sample : (average + sample) / 2;
}

static void record(History *history, const Collection *collection) {
    uint64_t now = clock_monotonic();
    history->pause = blend(history->pause, (double)(now - collection->start));
    history->period = blend(history->period, (double)(now - history->last_end));
    history->last_end = now;
    collecting_time += now - collection->start;
}

static double cost(const History *history) {
    return history->pause / history->period;
}

static double cost_goal(void) {
    return 1 / (1 + (double)options.gc_time_ratio);
}

// Fresh memory is taken once the pauses without it have cost as much as touching it will, unless the user has
// asked for a share of time.
static void grow_young(double factor) {
    size_t wanted = MIN((size_t)((double)generation_sizes.young * factor), generation_sizes.young_most);
    size_t fresh_bytes = regions_bytes(wanted - MIN(touched_young, wanted));
    double touching_time = (double)fresh_bytes * FIRST_TOUCH_NANOSECONDS_FOR_EACH_BYTE;
    if ((double)(collecting_time - time_at_growth) < touching_time && !options.is_set.gc_time_ratio)
        return;
    generation_sizes.young = wanted;
    if (wanted > touched_young) {
        touched_young = wanted;
        time_at_growth = collecting_time;
    }
}

static void adapt_young(void) {
    GenerationSizes *sizes = &generation_sizes;
    double pause_goal = options.is_set.max_gc_pause_millis ? (double)options.max_gc_pause_millis * 1e6 : 1e18;
    if (young_history.pause > pause_goal)
        sizes->young = (size_t)((double)sizes->young * MAX(pause_goal / young_history.pause, 0.5));
    else if (cost(&young_history) > cost_goal())
        grow_young(MIN(pause_goal / young_history.pause, 2.0));
    else if (cost(&young_history) < cost_goal() / 4 && regions_bytes(sizes->young) > options.new_size)
        sizes->young -= sizes->young / 16;
    sizes->young = MIN(MAX(sizes->young, sizes->young_least), sizes->young_most);
}

// A program that asks for a collection gets a heap that fits what is alive.
static void adapt_after_full(const Collection *collection) {
    GenerationSizes *sizes = &generation_sizes;
    if (collection->cause == CAUSE_SYSTEM_GC)
        sizes->young = MIN(sizes->young, MAX(sizes->old, regions_for(options.new_size)));
    else if (collection->cause <= CAUSE_ERGONOMICS && cost(&full_history) > cost_goal())
        sizes->old = MIN(sizes->old + sizes->old / 2, regions.count);
}

// The percentage of the time since the last full collection that went into collecting.
static uint64_t overhead(void) {
    static uint64_t last_time, last_collecting;
    uint64_t percent = (collecting_time - last_collecting) * 100 / (full_history.last_end - last_time + 1);
    last_time = full_history.last_end;
    last_collecting = collecting_time;
    return percent;
}

static void watch_overhead(Collection *collection) {
    bool is_futile = overhead() >= options.gc_time_limit && collection->cause <= CAUSE_ERGONOMICS &&
                     regions.free_count * 100 < regions.count * options.gc_heap_free_limit;
    futile_collections = is_futile && options.use_gc_overhead_limit ? futile_collections + 1 : 0;
    collection->exceeds_overhead_limit = futile_collections == OVERHEAD_COLLECTIONS;
    futile_collections %= OVERHEAD_COLLECTIONS;
}

static void collect_all(Collection *collection) {
    if (collection->effort == EFFORT_LEAST && collection->cause == CAUSE_ALLOCATION_FAILURE)
        collection->cause = CAUSE_ERGONOMICS;
    if (futile_collections == OVERHEAD_COLLECTIONS - 1) // soft references go before any OutOfMemoryError
        collection->effort = EFFORT_UTMOST;
    generations_collect_all(collection);
    record(&full_history, collection);
    watch_overhead(collection);
}

static void collect(Collection *collection) {
    if (generations_young_will_do(collection)) {
        generations_collect_young(collection, NULL);
        record(&young_history, collection);
    } else {
        collect_all(collection);
    }
    if (options.use_adaptive_size_policy && collection->is_full)
        adapt_after_full(collection);
    else if (options.use_adaptive_size_policy)
        adapt_young();
    generations_resize(collection);
}

const Plan parallel_plan = {
    .name = "Parallel",
    .barrier = BARRIER_CARD,
    .start = start,
    .allocate = generations_allocate,
    .collect = collect,
    .pool_names = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
    .manager_names = {"PS Scavenge", "PS MarkSweep"},
    .generation_names = {"PSYoungGen", "ParOldGen"},
    .measure = generations_measure,
};
