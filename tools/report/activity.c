#include "tools/report/activity.h"

#include <math.h>
#include <stdlib.h>

#include "tools/support.h"

Activity *activity_create(void) {
    Activity *activity = allocate_zeroed(sizeof *activity);
    activity->pauses.histogram = histogram_create();
    activity->pauses.utilisation = utilisation_create();
    activity->allocated = activity->promoted = NAN;
    activity->peak_before = activity->peak_after = activity->peak_capacity = NAN;
    return activity;
}

static void destroy_delays(Delays *delays) {
    tallies_destroy(&delays->by_cause);
    free(delays->histogram);
    free(delays->utilisation);
}

void activity_destroy(Activity *activity) {
    destroy_delays(&activity->pauses);
    destroy_delays(&activity->stalls);
    tallies_destroy(&activity->phases);
    free(activity);
}

static void add_delay(Delays *delays, const char *name, size_t length, int64_t end, int64_t duration) {
    tally_add(&delays->all, duration);
    tallies_add(&delays->by_cause, name, length, duration);
    histogram_add(delays->histogram, duration);
    utilisation_add_pause(delays->utilisation, end - duration, end);
}

void activity_add_pause(Activity *activity, const char *name, size_t length, int64_t end, int64_t duration) {
    if (activity->pauses.all.count == 0)
        activity->first_pause_start = end - duration;
    else
        end = MAX(end, activity->last_pause_end + duration);
    activity->last_pause_end = end;
    add_delay(&activity->pauses, name, length, end, duration);
    if (activity->stalls.utilisation)
        utilisation_add_pause(activity->stalls.utilisation, end - duration, end);
}

void activity_add_stall(Activity *activity, const char *name, size_t length, int64_t end, int64_t duration) {
    if (activity->stalls.all.count == 0) {
        activity->stalls.histogram = histogram_create();
        activity->stalls.utilisation = utilisation_copy(activity->pauses.utilisation);
    }
    add_delay(&activity->stalls, name, length, end, duration);
}

void activity_add_sample(Activity *activity, const Sample *sample) {
    activity->peak_before = fmax(activity->peak_before, sample->before);
    activity->peak_after = fmax(activity->peak_after, sample->after);
    activity->peak_capacity = fmax(activity->peak_capacity, sample->capacity);
    activity->allocated = add_known(activity->allocated, sample->allocated);
    activity->promoted = add_known(activity->promoted, sample->promoted);
    activity->allocating_time += sample->allocating_time;
    timeline_add(&activity->timeline, sample);
}
