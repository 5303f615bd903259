#include "drivers/deterministic.h"

#include <stdlib.h>

#include "kernel/cpu.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/turns.h"

bool deterministic_is_on;

void deterministic_start(const char *settings) {
    char *rest;
    uint64_t seed = strtoull(settings, &rest, 10), core_count = strtoull(rest, NULL, 10);
    deterministic_is_on = true;
    cpu_vary_time_slices(seed);
    // The generator seeds itself from the time stamp counter at its first use, so that must precede any wait.
    char unused;
    entropy_fill(&unused, sizeof unused);
    entropy_add(&seed, sizeof seed);
    if (core_count > 1 && turns_start(core_count, seed) != STATUS_OK)
        panic_out_of_memory();
}
