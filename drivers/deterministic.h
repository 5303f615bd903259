// Runs that repeat exactly. QEMU then has one core and makes the clock a count of its instructions, so the
// only thing left to vary is how long the host takes to answer a device. Drivers hide that by stopping the
// clock.
#pragma once

#include "kernel/base.h"

extern bool deterministic_is_on;

// Before any device starts.
void deterministic_start(uint64_t seed);
