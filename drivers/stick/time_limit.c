#include "drivers/stick/time_limit.h"

#include <stdatomic.h>
#include <string.h>

#include "drivers/service.h"
#include "drivers/watchdog.h"
#include "kernel/clock.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/system.h"
#include "kernel/x86_64/port.h"

enum { GRACE_SECONDS = 10, LEAST_SAVING_SECONDS = 120, STEP_SECONDS = WATCHDOG_LONGEST_SECONDS / 2 };

static unsigned limit_seconds;
static uint64_t deadline;
static SpinLock lock; // for the watchdog; not taken in a panic
static atomic_bool has_ended;

static Status arm_for_program(uint64_t until) {
    SPIN_GUARD(&lock);
    return has_ended ? STATUS_OK
                     : watchdog_arm((until - MIN(until, clock_monotonic())) / SECOND + GRACE_SECONDS);
}

static uint64_t next_step(void) {
    return MIN(deadline, clock_monotonic() + STEP_SECONDS * SECOND);
}

static void await_deadline(UNUSED void *argument) {
    for (uint64_t step = next_step(); clock_monotonic() < deadline; step = next_step()) {
        arm_for_program(step);
        while (clock_monotonic() < step)
            thread_park(step);
    }
    if (has_ended)
        return;
    system_print(2, "ibrik: the program is stopped, for its %u seconds are over\n", limit_seconds);
    system_exit(EXIT_STATUS_TIMED_OUT);
}

Status time_limit_start(unsigned seconds) {
    limit_seconds = seconds;
    deadline = clock_monotonic() + seconds * SECOND;
    Status status = arm_for_program(next_step());
    if (status != STATUS_OK)
        system_print(2, "ibrik: there is no watchdog, so a hung machine will stay so: %s\n",
                     strerror(status));
    return service_start(NULL, "time limit", await_deadline, NULL);
}

// All that is in memory might be results, and a slow stick takes a megabyte a second.
bool time_limit_allow_saving(void) {
    if (!limit_seconds || atomic_exchange(&has_ended, true))
        return false;
    if (!panic_has_begun()) {
        SPIN_GUARD(&lock);
        watchdog_arm(LEAST_SAVING_SECONDS + (physical_total_bytes() - physical_free_bytes()) / MIB);
    }
    return clock_monotonic() >= deadline;
}

void time_limit_cancel(void) {
    watchdog_disarm();
}
