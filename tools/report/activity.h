// What the collector did in a stretch of a run, in bounded memory. Times are nanoseconds, and sizes are bytes
// or NAN. Events come in the order of their ends.
#pragma once

#include "tools/report/histogram.h"
#include "tools/report/tally.h"
#include "tools/report/timeline.h"
#include "tools/report/utilisation.h"

// Pauses, which hold up every thread, or stalls, which hold up one.
typedef struct {
    Tally all;
    Tallies by_cause;
    Histogram *histogram;
    Utilisation *utilisation; // that of stalls counts the pauses too, and is NULL until there is a stall
} Delays;

typedef struct {
    Delays pauses, stalls;
    int64_t first_pause_start;
    int64_t last_pause_end; // later than the log says, if rounded times made pauses overlap
    Tally reaching_safepoint;
    Tallies phases;
    uint64_t cycle_count;
    Timeline timeline;
    double allocated, promoted, peak_before, peak_after, peak_capacity;
    int64_t allocating_time; // in which `allocated` was
} Activity;

Activity *activity_create(void);
void activity_destroy(Activity *activity);

void activity_add_pause(Activity *activity, const char *name, size_t length, int64_t end, int64_t duration);
void activity_add_stall(Activity *activity, const char *name, size_t length, int64_t end, int64_t duration);
void activity_add_sample(Activity *activity, const Sample *sample);
