#include "jvm/collectors/g1_model.h"

#include "kernel/clock.h"

#define FIRST_TIME_OF_WORK 2.0
enum {
    HISTORY = 24,
    CYCLES_TO_KNOW = 2,
    WORK_OF_SLOT = 16,
    SCANNED_BYTES_FOR_EACH_WORK = 4,
    LEAST_TELLING_WORK = 256 * KIB,
};

typedef struct {
    double values[HISTORY];
    size_t count;
} History;

static History fixed_time, time_of_work, time_of_eden_region, eden_survival, marginal_survival, cycle_time;
static History rescanning_time;
static double survivor_survival;
static double period, pause_time, old_growth; // decaying averages, for each pause
static uint64_t last_pause_end;

static void record(History *history, double value) {
    history->values[history->count++ % HISTORY] = value;
}

static double newest(const History *history) {
    return history->values[(history->count - 1) % HISTORY];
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
    return MAX(second, newest(history));
}

// The median of the last three.
static double usual(const History *history, double before_any) {
    if (history->count < 3)
        return forecast(history, before_any);
    double a = newest(history), b = history->values[(history->count - 2) % HISTORY],
           c = history->values[(history->count - 3) % HISTORY];
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

static void blend(double *average, double sample) {
    *average += (sample - *average) / 4;
}

static double share(size_t part, size_t whole) {
    return whole ? MIN((double)part / (double)whole, 1.0) : 0;
}

static void learn_lifetimes(const G1Sample *sample) {
    if (sample->survivor_bytes >= LEAST_TELLING_WORK)
        survivor_survival = share(sample->from_survivors, sample->survivor_bytes);
    else if (eden_survival.count == 0)
        survivor_survival = 1;
    record(&marginal_survival,
           share(2 * sample->from_older, sample->from_newer + sample->from_older) * survivor_survival);
    record(&eden_survival, share(sample->from_newer + sample->from_older, regions_bytes(sample->eden)));
}

static void learn_costs(const G1Sample *sample, uint64_t duration) {
    size_t scanning = sample->work.scanned_bytes / SCANNED_BYTES_FOR_EACH_WORK;
    size_t work = sample->work.copied_bytes + scanning + sample->listed_slots * WORK_OF_SLOT;
    double tracing = (double)sample->tracing_time;
    if (work >= LEAST_TELLING_WORK)
        record(&time_of_work, tracing / (double)work);
    else
        tracing = MIN(tracing, g1_model_time(work, 0));
    record(&fixed_time, (double)duration - tracing);
    if (!sample->is_eden_full)
        return;
    record(&rescanning_time,
           tracing * share(scanning, work) * share(sample->dirty_again, sample->dirty_cards));
    double eden_share = share(sample->from_newer + sample->from_older + scanning, work);
    record(&time_of_eden_region, tracing * eden_share / (double)sample->eden);
}

void g1_model_learn(const G1Sample *sample, const Collection *collection) {
    uint64_t now = clock_monotonic();
    blend(&period, (double)(now - last_pause_end));
    blend(&pause_time, (double)(now - collection->start));
    blend(&old_growth, (double)sample->old_growth_bytes);
    last_pause_end = now;
    if (collection->ran_out_of_room)
        return;
    learn_costs(sample, now - collection->start);
    if (sample->is_eden_full)
        learn_lifetimes(sample);
}

void g1_model_learn_cycle(uint64_t duration) {
    record(&cycle_time, (double)duration);
}

double g1_model_fixed_time(void) {
    return forecast(&fixed_time, 0);
}

double g1_model_rescanning_time(void) {
    return usual(&rescanning_time, 0);
}

double g1_model_time(size_t copied_bytes, size_t listed_slots) {
    return (double)(copied_bytes + listed_slots * WORK_OF_SLOT) * forecast(&time_of_work, FIRST_TIME_OF_WORK);
}

double g1_model_eden_region_time(void) {
    return MAX(forecast(&time_of_eden_region, g1_model_time(regions.size, 0)), 1.0);
}

double g1_model_usual_eden_region_time(void) {
    return MAX(usual(&time_of_eden_region, g1_model_time(regions.size, 0)), 1.0);
}

double g1_model_eden_survival(void) {
    return forecast(&eden_survival, 1);
}

double g1_model_usual_eden_survival(void) {
    return usual(&eden_survival, 1);
}

double g1_model_survivor_survival(void) {
    return survivor_survival;
}

// The survivors are those that were reached first, which is no fair sample, so one low figure is not
// believed.
double g1_model_marginal_survival(void) {
    return MAX(usual(&marginal_survival, 1), newest(&marginal_survival));
}

double g1_model_overhead(void) {
    return pause_time / (period + 1);
}

size_t g1_model_old_growth_in_pause(void) {
    return (size_t)old_growth;
}

bool g1_model_knows_cycles(void) {
    return cycle_time.count >= CYCLES_TO_KNOW;
}

size_t g1_model_old_growth_in_cycle(void) {
    return (size_t)(old_growth / (period + 1) * forecast(&cycle_time, 0));
}
