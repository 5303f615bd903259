// Percentiles of any number of durations in bounded memory: to the microsecond below a second, which is all
// that a log gives, and to six digits above.
#pragma once

#include "kernel/base.h"

typedef struct Histogram Histogram;

Histogram *histogram_create(void); // the caller frees it
void histogram_add(Histogram *histogram, int64_t nanoseconds);
// By nearest rank, so it is a duration that occurred. 990000 millionths is the 99th percentile. Not when
// empty.
int64_t histogram_percentile(const Histogram *histogram, uint64_t millionths);
