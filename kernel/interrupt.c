#include "kernel/interrupt.h"

#include <errno.h>

#include "kernel/clock.h"
#include "kernel/core.h"
#include "kernel/events.h"
#include "kernel/run_queue.h"

// Most requests to a virtual device are answered within this, and halting would add a wake-up to each.
#define SPIN_TIME (200 * MICROSECOND)
// Bounds the cost of a device whose interrupt is missing.
#define LONGEST_HALT MILLISECOND

static struct {
    InterruptHandler *handler;
    void *argument;
} interrupts[INTERRUPT_LIMIT];

static atomic_uint allocated_count, pending;

Status interrupt_allocate(unsigned *number, InterruptHandler *handler, void *argument) {
    *number = allocated_count++;
    if (*number >= INTERRUPT_LIMIT)
        return ENOSPC;
    interrupts[*number].handler = handler;
    interrupts[*number].argument = argument;
    return STATUS_OK;
}

void interrupt_arrived(unsigned number) {
    Core *core = core_current();
    events_count(&core->counters.device_interrupts, "device");
    if (interrupts[number].handler) {
        pending |= 1U << number;
        core->requests |= REQUEST_HANDLERS;
    }
    core_take_interrupt();
    for (unsigned i = 0; i < cpu_count(); i++)
        if (core_at(i)->awaits_device)
            core_wake(core_at(i));
}

void interrupt_run_handlers(void) {
    for (unsigned numbers = atomic_exchange(&pending, 0); numbers; numbers &= numbers - 1) {
        unsigned number = __builtin_ctz(numbers);
        interrupts[number].handler(interrupts[number].argument);
    }
}

bool interrupt_wait_until(bool (*done)(void *argument), void *argument, uint64_t deadline) {
    static const atomic_uint never;
    Thread *self = thread_current();
    thread_defer_preemption(self);
    Core *core = core_current();
    core->awaits_device = true;
    bool is_done;
    for (uint64_t start = clock_monotonic(), now = start; !(is_done = done(argument)) && now < deadline;
         now = clock_monotonic()) {
        if (now < start + SPIN_TIME || run_queue_is_isolated(core)) {
            core_spin(&never, MICROSECOND);
        } else {
            core_interrupt_by(core, MIN(deadline, now + LONGEST_HALT));
            core_wait(core, 0);
        }
    }
    core->awaits_device = false;
    thread_allow_preemption(self);
    return is_done;
}
