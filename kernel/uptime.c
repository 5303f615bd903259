#include "kernel/uptime.h"

#include "kernel/clock.h"

static uint64_t start;

void uptime_restart(void) {
    start = clock_monotonic();
}

uint64_t uptime_at(uint64_t time) {
    return time - MIN(time, start);
}
