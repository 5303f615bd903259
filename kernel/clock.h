// Time, in nanoseconds.
#pragma once

#include <time.h>

#include "kernel/base.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

// Since the kernel started. Never goes back, on any core.
uint64_t clock_monotonic(void);
// Since 1970-01-01 UTC.
uint64_t clock_wall(void);

static inline struct timespec clock_to_timespec(uint64_t time) {
    return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}
