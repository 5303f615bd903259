#include "kernel/core.h"

#include "kernel/clock.h"
#include "kernel/context.h"
#include "kernel/events.h"
#include "kernel/machine.h"
#include "kernel/run_queue.h"

enum { ROUNDS_PER_CLOCK_READING = 32, ROUNDS_BEFORE_NAP = 1000 };
#define NAP_TIME (50 * MICROSECOND)

static Core cores[CPU_LIMIT];
static atomic_uint core_count;

unsigned cpu_count(void) {
    return core_count;
}

Cpu *cpu_at(unsigned index) {
    return &cores[index].cpu;
}

CpuCounters cpu_counters(unsigned index) {
    return cores[index].counters;
}

Core *core_prepare(void) {
    Core *core = &cores[core_count];
    core->cpu = (Cpu){.self = &core->cpu, .thread = &core->idle.thread, .index = core_count};
    core->idle.thread.preemption_deferrals = 1;
    core->idle.time_used = 1; // on its core since the clock began
    core->alarm = core->armed = core->slice_end = core->first_wake_up = DEADLINE_NEVER;
    return core;
}

void core_add(Core *core) {
    core_count = core->cpu.index + 1;
}

void core_flag_requests(Core *core) {
    if (!core->requests)
        return;
    Thread *thread = thread_current();
    thread->preemption_requested = true;
    volatile uintptr_t *poll_word = thread->poll_word;
    if (poll_word) {
        *poll_word = 0;
        *thread->poll_floor = UINTPTR_MAX;
    }
}

void core_request(Core *core, Request request) {
    core->requests |= request;
    if (core == core_current())
        core_flag_requests(core);
    else
        machine_interrupt_cpu(core->cpu.index);
}

void core_take_interrupt(void) {
    Core *core = core_current();
    core->woken = true;
    core_flag_requests(core);
}

bool core_spin(const atomic_uint *word, uint64_t duration) {
    for (uint64_t end = clock_monotonic() + duration; clock_monotonic() < end;)
        for (unsigned round = 0; round < ROUNDS_PER_CLOCK_READING; round++) {
            if (*word)
                return true;
            machine_pause();
        }
    return *word;
}

void core_wait(Core *core, uint64_t spin_time) {
    machine_begin_wait();
    if (!core_spin(&core->woken, spin_time)) {
        core->is_halted = true; // partner: core_wake, which sets `woken` and then reads this
        machine_halt((uint32_t *)&core->woken);
        core->is_halted = false;
    }
    core->woken = false;
    machine_end_wait();
}

void core_wake(Core *core) {
    if (!atomic_exchange(&core->woken, true) && core->is_halted)
        machine_wake_cpu(core->cpu.index, (uint32_t *)&core->woken);
}

void cpu_relax(unsigned *rounds) {
    if (*rounds < ROUNDS_BEFORE_NAP || run_queue_is_isolated(core_current())) {
        *rounds += *rounds < ROUNDS_BEFORE_NAP;
        machine_pause();
        return;
    }
    Thread *self = thread_current();
    thread_defer_preemption(self);
    core_interrupt_by(core_current(), clock_monotonic() + NAP_TIME);
    core_wait(core_current(), 0);
    thread_allow_preemption(self);
}

// The timer is only ever brought forward. Setting it is dear under a hypervisor, and most alarms are put off
// before they ring, so one early interrupt is cheaper than following every change.
void core_interrupt_by(Core *core, uint64_t deadline) {
    if (deadline < core->armed) {
        core->armed = deadline;
        machine_arm_timer(deadline);
    }
}

// An isolated core would rather pay for each change than take that interrupt.
void core_set_alarm(Core *core, uint64_t deadline) {
    core->alarm = deadline;
    if (UNLIKELY(run_queue_is_isolated(core)) && deadline > core->armed) {
        core->armed = deadline;
        machine_arm_timer(deadline);
    }
    core_interrupt_by(core, deadline);
}

void core_timer_expired(void) {
    Core *core = core_current();
    events_count(&core->counters.timer_interrupts, "timer");
    core->armed = DEADLINE_NEVER;
    if (clock_monotonic() >= core->alarm)
        core->requests |= REQUEST_SCHEDULE;
    else
        core_interrupt_by(core, core->alarm);
    core_take_interrupt();
}

bool core_should_preempt(void) {
    const Thread *thread = thread_current();
    return thread->preemption_requested && thread->preemption_deferrals == 0;
}

uintptr_t core_divert(Diversion diversion) {
    thread_defer_preemption(thread_current());
    core_current()->diversion = diversion;
    return (uintptr_t)context_diverted;
}

void core_run_diversion(uintptr_t *resume_address) {
    Diversion diversion = core_current()->diversion;
    *resume_address = diversion.registers.instruction;
    Thread *self = thread_current();
    int error_number = self->error_number;
    if (diversion.function)
        diversion.function(&diversion);
    thread_allow_preemption(self);
    self->error_number = error_number;
}
