// Time, in nanoseconds.
#pragma once

#include "kernel/base.h"

// Since the kernel started. Never goes back, on any core.
uint64_t clock_monotonic(void);
// Since 1970-01-01 UTC.
uint64_t clock_wall(void);
