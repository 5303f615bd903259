#include "tools/report/timeline.h"

#include <math.h>

double add_known(double first, double second) {
    return isnan(first) ? second : isnan(second) ? first : first + second;
}

Sample sample_at(int64_t time) {
    return (Sample){time, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0};
}

static Sample merge(const Sample *earlier, const Sample *later) {
    return (Sample){.time = later->time,
                    .pause = fmax(earlier->pause, later->pause),
                    .stall = fmax(earlier->stall, later->stall),
                    .before = fmax(earlier->before, later->before),
                    .after = fmin(earlier->after, later->after),
                    .capacity = fmax(earlier->capacity, later->capacity),
                    .allocated = add_known(earlier->allocated, later->allocated),
                    .promoted = add_known(earlier->promoted, later->promoted),
                    .allocating_time = earlier->allocating_time + later->allocating_time};
}

static void halve(Timeline *timeline) {
    timeline->count /= 2;
    timeline->halvings++;
    for (unsigned i = 0; i < timeline->count; i++)
        timeline->samples[i] = merge(&timeline->samples[2 * i], &timeline->samples[2 * i + 1]);
}

void timeline_add(Timeline *timeline, const Sample *sample) {
    if (timeline->room_in_last > 0) {
        Sample *last = &timeline->samples[timeline->count - 1];
        *last = merge(last, sample);
        timeline->room_in_last--;
        return;
    }
    if (timeline->count == TIMELINE_LENGTH)
        halve(timeline);
    timeline->samples[timeline->count++] = *sample;
    timeline->room_in_last = ((uint64_t)1 << timeline->halvings) - 1;
}
