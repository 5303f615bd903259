// The goal bounds a pause, but a long one must also pay for itself. So pauses are planned to be *brief*, and
// Eden grows beyond that only while objects die by waiting in it. Times are in nanoseconds.
#include "jvm/collectors/g1.h"

#include "jvm/heap/fatal.h"
#include "jvm/heap/remembered_sets.h"
#include "jvm/heap/sizing.h"
#include "jvm/options/options.h"
#include "kernel/clock.h"

#include <stdlib.h>

#define SMALLEST_REGION MIB
#define LARGEST_REGION (32 * MIB)
#define GOAL_SHARE 0.7 // of the goal that a pause may be planned to take
#define BRIEF_SHARE 0.03
#define LEAST_BRIEF_TIME (5.0 * MILLISECOND)
// At a marginal survival of m, twice the Eden makes a pause 1 + m times as long, and their total (1 + m) / 2
// times. The total gains more than the pause loses while 1 + m is under the square root of 2.
#define SURVIVAL_WORTH_GROWING 0.41
#define SURVIVAL_WORTH_SHRINKING 0.6
#define SURVIVAL_WORTH_PROMOTING 0.8
#define SURVIVAL_MARGIN 1.25
#define PRESSURE_OF_ROOMY_HEAP 0.25
enum {
    REGIONS_WANTED = 2048,
    DEFAULT_PAUSE_MILLIS = 200, // these two are HotSpot's for G1
    DEFAULT_TIME_RATIO = 12,
    BRIEF_FOR_EACH_FIXED = 10,
    BRIEF_FOR_EACH_RESCANNING = 6,
    PAUSES_FOR_EACH_TRIAL = 128,
    RECLAIMED_FOR_EACH_PROMOTED = 3,
    SURVIVOR_SAMPLE_RATIO = 8,
    EDEN_PERCENT_WORTH_MARKING = 25,
    GROWTH_PERCENT_WORTH_MARKING = 1,
    MANY_SCANNED_BYTES = 4 * MIB,
};

G1Limits g1_limits;

static size_t earned_eden; // by what dies in it
static size_t eden_ceiling = SIZE_MAX;
static size_t candidates_for_each_pause;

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

static double goal(void) {
    return (double)options.max_gc_pause_millis * MILLISECOND;
}

// The time that a pause has for work. When the fixed part alone breaks the goal, frequent pauses are no cure.
static double longest_time(void) {
    return MAX(goal() * GOAL_SHARE - g1_model_fixed_time(), g1_model_fixed_time());
}

// Long enough that what every pause repeats hardly counts.
static double brief_time(void) {
    double repeated = MAX(BRIEF_FOR_EACH_FIXED * g1_model_fixed_time(),
                          BRIEF_FOR_EACH_RESCANNING * g1_model_rescanning_time());
    return MIN(MAX(MAX(goal() * BRIEF_SHARE, LEAST_BRIEF_TIME), repeated), longest_time());
}

static size_t live_bytes(const Region *region) {
    return (size_t)region->live_words << REF_SHIFT;
}

static double candidate_time(size_t index) {
    return g1_model_time(live_bytes(remembered_sets_candidate(index)), remembered_sets_size(index));
}

// Enough to stay well ahead of promotion.
static size_t candidates_due(void) {
    size_t count = options.is_set.g1_mixed_gc_count_target ? candidates_for_each_pause : 1, due = 0;
    size_t wanted = RECLAIMED_FOR_EACH_PROMOTED * g1_model_old_growth_in_pause();
    for (size_t bytes = 0; due < MIN(remembered_sets_count(), candidates_for_each_pause); due++) {
        if (due >= count && bytes >= wanted)
            break;
        bytes += regions.size - live_bytes(remembered_sets_candidate(due));
    }
    return due;
}

static double with_margin(double survival) {
    return MIN(survival * SURVIVAL_MARGIN, 1.0);
}

// The time and the room that those candidates need.
typedef struct {
    double time;
    size_t bytes;
} Due;

static Due next_due(void) {
    Due due = {0};
    for (size_t i = g1.phase == G1_MIXED ? candidates_due() : 0; i-- > 0;) {
        due.time += candidate_time(i);
        due.bytes += live_bytes(remembered_sets_candidate(i));
    }
    return due;
}

// Each kind of copy may leave a region part full.
static size_t room_to_evacuate(void) {
    return less(regions.free_count, regions_for(space_used_bytes(g1.from)) + 2);
}

// At least one, so that the mixed collections come to an end. Those that are not due get half a brief pause.
void g1_policy_choose_candidates(G1Sample *sample) {
    double time_left = longest_time() - (double)sample->eden * g1_model_eden_region_time() -
                       g1_model_time(sample->survivor_bytes, 0);
    size_t survivors = (size_t)((double)sample->eden * with_margin(g1_model_usual_eden_survival()));
    size_t room = regions_bytes(less(room_to_evacuate(), survivors));
    size_t due = candidates_due();
    size_t most = MAX(percent_of(sizing.capacity, options.g1_old_cset_region_threshold_percent), due);
    double time = 0;
    for (size_t i = 0; i < MIN(remembered_sets_count(), most); i++) {
        size_t bytes = live_bytes(remembered_sets_candidate(i));
        time += candidate_time(i);
        bool fits = time <= time_left && sample->candidate_bytes + bytes <= room;
        if (i > 0 && !(fits && (i < due || time <= brief_time() / 2)))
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

// Lifetimes far longer than Eden's show only in a larger one, so now and then the largest is tried.
static void judge_eden(size_t eden) {
    static unsigned judged;
    double marginal = g1_model_marginal_survival();
    earned_eden = marginal < SURVIVAL_WORTH_GROWING     ? 2 * eden
                  : marginal < SURVIVAL_WORTH_SHRINKING ? eden
                                                        : eden / 2;
    eden_ceiling = 2 * eden; // since a larger Eden may behave differently
    if (++judged % PAUSES_FOR_EACH_TRIAL == 0)
        earned_eden = eden_ceiling = 8 * eden;
}

void g1_policy_learn(const G1Sample *sample, Collection *collection) {
    g1_model_learn(sample, collection);
    if (sample->is_eden_full && !collection->ran_out_of_room)
        judge_eden(sample->eden);
    g1_limits.tenuring_threshold = collection_choose_tenuring_threshold(collection, g1_limits.survivors);
    // While a humongous array is young, the cards that refer to it stay dirty, and old weak references hold
    // it.
    bool is_a_burden = sample->work.scanned_bytes > MANY_SCANNED_BYTES || g1.phase == G1_MARKING;
    if (options.g1_eager_reclaim_humongous_objects)
        g1_limits.large_tenuring_threshold = is_a_burden ? AGE_COUNT - 1 : AGE_COUNT;
}

static size_t reserve(void) {
    return percent_of(sizing.capacity, options.g1_reserve_percent);
}

// It leaves room for Eden, and for what is promoted while a cycle runs.
static size_t adaptive_threshold(void) {
    size_t waste = percent_of(sizing.capacity, options.g1_heap_waste_percent);
    size_t eden = MIN(g1_limits.eden, percent_of(sizing.capacity, EDEN_PERCENT_WORTH_MARKING));
    return less(sizing.capacity, reserve() + waste + regions_for(g1_model_old_growth_in_cycle()) + eden);
}

// An old generation that has stopped growing needs no more room, however large it is.
bool g1_policy_wants_marking(void) {
    size_t occupied = g1.old.region_count + g1.humongous.region_count;
    if (options.stress_concurrent_gc)
        return true;
    if (!options.g1_use_adaptive_ihop || !g1_model_knows_cycles())
        return occupied > percent_of(sizing.capacity, options.initiating_heap_occupancy_percent);
    bool has_grown =
        g1.promoted_bytes >= percent_of(regions_bytes(sizing.capacity), GROWTH_PERCENT_WORTH_MARKING);
    return occupied > adaptive_threshold() && (has_grown || regions.free_count < reserve());
}

// The heap grows when the pauses take more than their share of time, and shrinks only when what is alive is
// known.
static void resize(const Collection *collection) {
    size_t fitting = sizing_fit(sizing.capacity, regions_in_use() + collection->needed_regions);
    double pressure = g1_model_overhead() * (double)(1 + options.gc_time_ratio);
    bool may_shrink = collection->is_full || (collection->is_cycle_step && pressure < PRESSURE_OF_ROOMY_HEAP);
    size_t capacity =
        may_shrink ? fitting : MAX(fitting, pressure > 1 ? 2 * sizing.capacity : sizing.capacity);
    // Regions that an evacuation has used beyond the capacity keep their pages for the next one.
    if (may_shrink || MIN(capacity, regions.count) > sizing.capacity)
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

// Eden always gets a third of the time.
static size_t eden_within_goal(void) {
    double time = longest_time(), others = g1_model_time(space_used_bytes(g1.from), 0) + next_due().time;
    return (size_t)MIN(MAX(time - others, time / 3) / g1_model_eden_region_time(), (double)regions.count);
}

static size_t eden_wanted(void) {
    size_t brief = (size_t)MIN(brief_time() / g1_model_usual_eden_region_time(), (double)regions.count);
    size_t eden = MIN(MAX(brief, earned_eden), MIN(eden_within_goal(), eden_ceiling));
    size_t survivors = regions_for(space_used_bytes(g1.from));
    return MAX(MIN(eden, less(most_young(), survivors)), less(least_young(), survivors));
}

// Copying objects twice pays only if some die in between. If few do, only a sample is kept, to tell when that
// changes.
static size_t survivors_wanted(void) {
    size_t count = g1_limits.eden / options.survivor_ratio;
    if (g1_model_survivor_survival() > SURVIVAL_WORTH_PROMOTING && !options.is_set.survivor_ratio)
        count /= SURVIVOR_SAMPLE_RATIO;
    return MIN(count, (size_t)(longest_time() / 4 / g1_model_time(regions.size, 0)));
}

static void set_limits(void) {
    size_t free_count = less(sizing.capacity, regions_in_use()) + g1.eden.region_count;
    size_t room = MAX(less(free_count, reserve()), free_count / 2);
    size_t spare = room_to_evacuate() + g1.eden.region_count;
    spare -= MIN(regions_for(next_due().bytes), spare / 2);
    double evacuable = (double)spare / (1 + with_margin(g1_model_eden_survival()));
    g1_limits.allocated = MAX(room, (size_t)1);
    g1_limits.eden = MAX(MIN(eden_wanted(), MIN(room, (size_t)evacuable)), (size_t)1);
    g1_limits.survivors = MAX(survivors_wanted(), (size_t)1);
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
