// A run's history in a bounded number of samples. When they run out, neighbours merge, keeping the extremes.
#pragma once

#include "kernel/base.h"

enum { TIMELINE_LENGTH = 1024 };

// Nanoseconds and bytes. What the log does not give is NAN.
typedef struct {
    int64_t time;
    double pause, stall, before, after, capacity;
    double allocated, promoted;
    int64_t allocating_time; // since the last sample that told how much was allocated
} Sample;

typedef struct {
    Sample samples[TIMELINE_LENGTH];
    unsigned count;
    unsigned halvings;     // a sample stands for 2 to this power events
    uint64_t room_in_last; // events that the last sample can still take
} Timeline;

// With nothing known but its time.
Sample sample_at(int64_t time);
void timeline_add(Timeline *timeline, const Sample *sample);
// The sum of those of the two that are known.
double add_known(double first, double second);
