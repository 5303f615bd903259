// Runs that repeat exactly. QEMU then has one processor and makes the clock a count of its instructions, so
// the only thing left to vary is how long the host takes to answer a device. Drivers hide that by stopping
// the clock.
#pragma once

#include "kernel/base.h"

extern bool deterministic_is_on;

// Before any device starts. `settings` is the seed and the number of cores, with a blank between them.
void deterministic_start(const char *settings);
