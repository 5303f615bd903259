// The pause model: a pause takes a fixed time, and a time for each byte of *work*. Work is the bytes copied,
// with dirty cards and listed slots counted in proportion. Times are in nanoseconds.
#include "jvm/collectors/g1.h"

#include "jvm/heap/fatal.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

#include <stdlib.h>

#define SMALLEST_REGION MIB
#define LARGEST_REGION (32 * MIB)
#define GOAL_SHARE 0.7 // of the goal that a pause is planned to take
enum {
    REGIONS_WANTED = 2048,
    DEFAULT_PAUSE_MILLIS = 200, // these two are HotSpot's for G1
    DEFAULT_TIME_RATIO = 12,
    HISTORY = 24,
    WORK_OF_SLOT = 16,
    SCANNED_BYTES_FOR_EACH_WORK = 4,
    LEAST_TELLING_WORK = 256 * KIB,
    MANY_SCANNED_BYTES = 4 * MIB,
};

// The last few values of something that the model must foresee.
typedef struct {
    double values[HISTORY];
    size_t count;
} History;

G1Limits g1_limits;

static History fixed_time, time_of_work, time_of_eden_region, eden_survival, old_growth_rate, cycle_time;
static double overhead; // a decaying average of the pauses' share of time
static uint64_t last_pause_end;
static size_t candidates_for_each_pause;

static void record(History *history, double value) {
    history->values[history->count++ % HISTORY] = value;
}

// The second highest value, so that one disturbed pause is soon forgotten; or the newest, if that is higher.
static double forecast(const History *history, double before_any) {
    if (history->count == 0)
        return before_any;
    double highest = 0, second = 0;
    for (size_t i = 0; i < MIN(history->count, (size_t)HISTORY); i++) {
        second = MAX(second, MIN(highest, history->values[i]));
        highest = MAX(highest, history->values[i]);
    }
    return MAX(second, history->values[(history->count - 1) % HISTORY]);
}

static size_t percent_of(size_t whole, uint64_t percent) {
    return whole * percent / 100;
}

static size_t less(size_t a, size_t b) {
    return a - MIN(a, b);
}

size_t g1_policy_region_size(size_t heap_size) {
    size_t wanted = options.g1_heap_region_size ?: heap_size / REGIONS_WANTED, size = SMALLEST_REGION;
    while (size < MIN(wanted, LARGEST_REGION))
        size *= 2;
    if (heap_size < 2 * size)
        fatal_at_start("Too small maximum heap for G1's regions of %zu MB", size / MIB);
    return options.g1_heap_region_size = size;
}

static double work_time(size_t work) {
    return (double)work * forecast(&time_of_work, 2);
}

// The time that a pause has for work. When the fixed part alone breaks the goal, frequent pauses are no cure.
static double time_for_work(void) {
    double fixed = forecast(&fixed_time, 0);
    return MAX((double)options.max_gc_pause_millis * MILLISECOND * GOAL_SHARE - fixed, fixed);
}

static double eden_region_time(void) {
    return forecast(&time_of_eden_region, work_time(regions.size));
}

static size_t live_bytes(const Region *region) {
    return (size_t)region->live_words << REF_SHIFT;
}

static double candidate_time(size_t index) {
    return work_time(live_bytes(remembered_sets_candidate(index)) +
                     remembered_sets_size(index) * WORK_OF_SLOT);
}

static size_t expected_survivors(size_t eden) {
    return (size_t)((double)eden * forecast(&eden_survival, 1)) + g1.from->region_count;
}

// At least one, so that the mixed collections come to an end.
void g1_policy_choose_candidates(G1Sample *sample) {
    double time =
        time_for_work() - (double)sample->eden * eden_region_time() - work_time(sample->survivor_bytes);
    size_t room = regions_bytes(less(regions.free_count, expected_survivors(sample->eden) + 1));
    size_t most = MAX(percent_of(sizing.capacity, options.g1_old_cset_region_threshold_percent),
                      candidates_for_each_pause);
    for (size_t i = 0; i < MIN(remembered_sets_count(), most); i++) {
        size_t bytes = live_bytes(remembered_sets_candidate(i));
        time -= candidate_time(i);
        if (i > 0 && (time < 0 || sample->candidate_bytes + bytes > room))
            break;
        sample->candidates++;
        sample->candidate_bytes += bytes;
        sample->listed_slots += remembered_sets_size(i);
    }
}

static int by_live_words(const void *first, const void *second) {
    uint32_t a = (*(Region *const *)first)->live_words, b = (*(Region *const *)second)->live_words;
    return (a > b) - (a < b);
}

// The dearest garbage stays, up to G1HeapWastePercent of the heap.
size_t g1_policy_rank(Region **old, size_t count) {
    qsort(old, count, sizeof(Region *), by_live_words);
    size_t fullest = percent_of(regions.size, options.g1_mixed_gc_live_threshold_percent);
    size_t allowed = percent_of(regions_bytes(sizing.capacity), options.g1_heap_waste_percent);
    while (count > 0 && live_bytes(old[count - 1]) >= fullest)
        count--;
    for (size_t waste = 0; count > 0 && (waste += regions.size - live_bytes(old[count - 1])) <= allowed;)
        count--;
    candidates_for_each_pause =
        (count + options.g1_mixed_gc_count_target - 1) / options.g1_mixed_gc_count_target;
    return count;
}

// What survives is not told apart by its origin, so all that was in survivor regions is taken to have died
// where that is the safer guess.
static void learn_costs(const G1Sample *sample, uint64_t pause_time) {
    size_t copied = less(sample->work.copied_bytes, sample->candidate_bytes);
    size_t from_eden = MAX(less(copied, sample->survivor_bytes), copied / 2);
    size_t scanning = sample->work.scanned_bytes / SCANNED_BYTES_FOR_EACH_WORK;
    size_t work = sample->work.copied_bytes + scanning + sample->listed_slots * WORK_OF_SLOT;
    double tracing = (double)sample->tracing_time;
    if (work >= LEAST_TELLING_WORK)
        record(&time_of_work, tracing / (double)work);
    else
        tracing = MIN(tracing, work_time(work));
    record(&fixed_time, (double)pause_time - tracing);
    if (sample->eden == 0 || 2 * sample->eden < g1_limits.eden)
        return;
    double eden_share = (double)(from_eden + scanning) / (double)MAX(work, (size_t)1);
    record(&time_of_eden_region, tracing * eden_share / (double)sample->eden);
    record(&eden_survival, MIN((double)from_eden / (double)regions_bytes(sample->eden), 1.0));
}

void g1_policy_learn(const G1Sample *sample, Collection *collection) {
    uint64_t now = clock_monotonic(), pause_time = now - collection->start;
    double period = (double)(now - last_pause_end + 1);
    last_pause_end = now;
    overhead += ((double)pause_time / period - overhead) / 4;
    record(&old_growth_rate, (double)sample->old_growth_bytes / period);
    if (!collection->ran_out_of_room)
        learn_costs(sample, pause_time);
    g1_limits.tenuring_threshold = collection_choose_tenuring_threshold(collection, g1_limits.survivors);
    // While a humongous array is young, the cards that refer to it stay dirty, and old weak references hold
    // it.
    bool is_a_burden = sample->work.scanned_bytes > MANY_SCANNED_BYTES || g1.phase == G1_MARKING;
    if (options.g1_eager_reclaim_humongous_objects)
        g1_limits.large_tenuring_threshold = is_a_burden ? AGE_COUNT - 1 : AGE_COUNT;
}

void g1_policy_note_cycle(uint64_t duration) {
    record(&cycle_time, (double)duration);
}

static size_t reserve(void) {
    return percent_of(sizing.capacity, options.g1_reserve_percent);
}

// The adaptive threshold leaves room for Eden, and for what is promoted while a cycle runs.
bool g1_policy_wants_marking(void) {
    size_t threshold = percent_of(sizing.capacity, options.initiating_heap_occupancy_percent);
    if (options.g1_use_adaptive_ihop && cycle_time.count >= 3) {
        size_t growth = regions_for((size_t)(forecast(&old_growth_rate, 0) * forecast(&cycle_time, 0)));
        size_t waste = percent_of(sizing.capacity, options.g1_heap_waste_percent);
        threshold = less(sizing.capacity, reserve() + waste + growth + g1_limits.eden);
    }
    return options.stress_concurrent_gc || g1.old.region_count + g1.humongous.region_count > threshold;
}

// The heap grows when the pauses take more than their share of time, and shrinks only when what is alive is
// known.
static void resize(const Collection *collection) {
    size_t used = regions_in_use() + collection->needed_regions, capacity = sizing.capacity;
    size_t fitting = sizing_fit(capacity, used);
    if (collection->is_full ||
        (collection->is_cycle_step && overhead * (double)(1 + options.gc_time_ratio) < 0.25))
        capacity = fitting;
    else if (overhead * (double)(1 + options.gc_time_ratio) > 1)
        capacity = MAX(fitting, 2 * capacity);
    else
        capacity = MAX(fitting, capacity);
    sizing_set_capacity(capacity);
}

static size_t least_young(void) {
    if (options.is_set.new_size)
        return options.new_size >> regions.shift;
    if (options.is_set.new_ratio)
        return sizing.capacity / (options.new_ratio + 1);
    return options.is_set.g1_new_size_percent ? percent_of(sizing.capacity, options.g1_new_size_percent) : 0;
}

static size_t most_young(void) {
    if (options.is_set.max_new_size)
        return options.max_new_size >> regions.shift;
    return options.is_set.new_ratio ? least_young()
                                    : percent_of(sizing.capacity, options.g1_max_new_size_percent);
}

// Old regions get at most half of a mixed collection's time, unless Eden leaves them more.
static double time_for_candidates(void) {
    double time = 0;
    for (size_t i = 0; g1.phase == G1_MIXED && i < MIN(candidates_for_each_pause, remembered_sets_count());
         i++)
        time += candidate_time(i);
    return MIN(time, time_for_work() / 2);
}

// It at most doubles at a time, since a larger Eden may behave differently.
static size_t eden_for_goal(void) {
    size_t survivors = g1.from->region_count;
    double time = time_for_work() - time_for_candidates() - work_time(space_used_bytes(g1.from));
    double count = MAX(time, time_for_work() / 4) / MAX(eden_region_time(), 1.0);
    size_t eden = (size_t)MIN(count, (double)(g1_limits.eden ? 2 * g1_limits.eden : regions.count));
    return MAX(MIN(eden, less(most_young(), survivors)), less(least_young(), survivors));
}

static void set_limits(void) {
    size_t free_count = less(sizing.capacity, regions_in_use()) + g1.eden.region_count;
    size_t room = MAX(less(free_count, reserve()), free_count / 2);
    size_t evacuable =
        (size_t)((double)less(regions.free_count + g1.eden.region_count, g1.from->region_count + 1) /
                 (1 + forecast(&eden_survival, 1)));
    size_t wanted = eden_for_goal();
    g1_limits.allocated = MAX(room, (size_t)1);
    g1_limits.eden = MAX(MIN(wanted, MIN(room, evacuable)), (size_t)1);
    size_t affordable = (size_t)(time_for_work() / 4 / work_time(regions.size));
    g1_limits.survivors = MAX(MIN(g1_limits.eden / options.survivor_ratio, affordable), (size_t)1);
}

void g1_policy_plan(const Collection *collection) {
    resize(collection);
    set_limits();
}

void g1_policy_start(void) {
    if (options.g1_new_size_percent > options.g1_max_new_size_percent && options.is_set.g1_new_size_percent)
        fatal_at_start("G1NewSizePercent must be less than or equal to G1MaxNewSizePercent");
    if (!options.is_set.max_gc_pause_millis)
        options.max_gc_pause_millis = DEFAULT_PAUSE_MILLIS;
    if (!options.is_set.gc_time_ratio)
        options.gc_time_ratio = DEFAULT_TIME_RATIO;
    g1_limits.tenuring_threshold = options.max_tenuring_threshold;
    g1_limits.large_tenuring_threshold = options.g1_eager_reclaim_humongous_objects ? AGE_COUNT : 0;
    set_limits();
}
