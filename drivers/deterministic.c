#include "drivers/deterministic.h"

#include "kernel/cpu.h"
#include "kernel/system.h"

bool deterministic_is_on;

void deterministic_start(uint64_t seed) {
    deterministic_is_on = true;
    cpu_vary_time_slices(seed);
    // The generator seeds itself from the time stamp counter at its first use, so that must precede any wait.
    char unused;
    entropy_fill(&unused, sizeof unused);
    entropy_add(&seed, sizeof seed);
}
