// Stopping the world. The stopper sends an IPI to each running core, whose thread switches to the idle
// thread at its next preemption point. A halted core is only marked, and sleeps on unless it is given work.
#include "kernel/world.h"

#include "kernel/clock.h"
#include "kernel/events.h"
#include "kernel/hardware_counters.h"
#include "kernel/panic.h"
#include "kernel/run_queue.h"
#include "kernel/scheduler.h"

// Long enough to bridge the serial steps between a collection's parallel phases.
#define SPIN_TIME (25 * MICROSECOND)

static struct {
    atomic_uint next_ticket, turn; // stoppers go in order of arrival
    Core *stopper;
    atomic_uint awaited; // cores that have yet to stop, or to finish their work
    void (*work)(unsigned worker, void *argument);
    void *argument;
} world;

static bool change_state(Core *core, CoreState from, CoreState to) {
    return atomic_compare_exchange_strong(&core->state, &from, to);
}

static void report_to_stopper(void) {
    Core *stopper = world.stopper;
    if (--world.awaited == 0)
        core_wake(stopper);
}

// An isolated core does not halt, since it would take an IPI to wake it.
static void await_reports(Core *self) {
    while (world.awaited)
        core_wait(self, run_queue_is_isolated(self) ? DEADLINE_NEVER / 2 : SPIN_TIME);
}

static void set_stopped(Core *core, bool is_stopped) {
    hardware_counters_charge(is_stopped || kernel_thread_current()->is_collector);
    core->is_in_stopped_world = is_stopped;
}

static void do_work(unsigned worker) {
    uint64_t start = events_time();
    world.work(worker, world.argument);
    events_record(EVENT_STOPPED_WORK, "collector", start, events_time());
}

static void work_until_resumed(Core *core) {
    set_stopped(core, true);
    while (core->state != CORE_RESUMING) {
        unsigned worker = atomic_exchange(&core->worker_number, 0);
        if (worker) {
            do_work(worker);
            report_to_stopper();
        } else {
            core_wait(core, SPIN_TIME);
        }
    }
    set_stopped(core, false);
    core->state = CORE_RUNNING;
}

void world_join(Core *core) {
    core->requests &= ~REQUEST_STOP;
    core->state = CORE_STOPPED;
    report_to_stopper();
    work_until_resumed(core);
}

void world_halt(Core *core) {
    if (!change_state(core, CORE_RUNNING, CORE_HALTED))
        return;
    core_wait(core, 0);
    while (!change_state(core, CORE_HALTED, CORE_RUNNING))
        if (change_state(core, CORE_STOPPED_HALTED, CORE_STOPPED)) {
            work_until_resumed(core);
            return;
        }
}

// Waits for a core that is still leaving the last stop, so that its thread gets to run between the two.
static void stop_core(Core *core) {
    for (unsigned rounds = 0; !change_state(core, CORE_HALTED, CORE_STOPPED_HALTED); cpu_relax(&rounds))
        if (change_state(core, CORE_RUNNING, CORE_STOP_REQUESTED)) {
            world.awaited++;
            core_request(core, REQUEST_STOP);
            return;
        }
}

static void resume_core(Core *core) {
    if (!change_state(core, CORE_STOPPED_HALTED, CORE_HALTED)) {
        core->state = CORE_RESUMING;
        core_wake(core);
    }
}

static void for_other_cores(const Core *self, void (*visit)(Core *core)) {
    for (unsigned i = 0; i < cpu_count(); i++)
        if (core_at(i) != self)
            visit(core_at(i));
}

void cpu_stop_world(void) {
    thread_defer_preemption(thread_current());
    Core *self = core_current();
    ASSERT(!self->is_in_stopped_world && kernel_thread_current()->spin_locks_held == 0);
    for (unsigned ticket = world.next_ticket++, rounds = 0; world.turn != ticket; cpu_relax(&rounds))
        scheduler_allow_stop();
    world.stopper = self;
    set_stopped(self, true);
    for_other_cores(self, stop_core);
    await_reports(self);
}

static Core *core_of_worker(const Core *self, unsigned worker) {
    return core_at((self->cpu.index + worker) % cpu_count());
}

static void start_workers(unsigned worker_count, void (*work)(unsigned worker, void *argument),
                          void *argument) {
    Core *self = core_current();
    ASSERT(self->is_in_stopped_world && worker_count >= 1 && worker_count <= cpu_count());
    world.work = work;
    world.argument = argument;
    world.awaited = worker_count - 1;
    for (unsigned worker = 1; worker < worker_count; worker++) {
        Core *core = core_of_worker(self, worker);
        core->worker_number = worker;
        core_wake(core);
    }
}

void cpu_run_stopped(unsigned worker_count, void (*work)(unsigned worker, void *argument), void *argument) {
    start_workers(worker_count, work, argument);
    do_work(0);
    await_reports(core_current());
}

void cpu_share_stopped(unsigned worker_count, void (*work)(unsigned worker, void *argument), void *argument) {
    Core *self = core_current();
    start_workers(worker_count, work, argument);
    do_work(0);
    for (unsigned worker = 1; worker < worker_count; worker++) {
        if (atomic_exchange(&core_of_worker(self, worker)->worker_number, 0)) {
            do_work(worker);
            world.awaited--;
        }
    }
    await_reports(self);
}

void cpu_resume_world(void) {
    Core *self = core_current();
    ASSERT(self->is_in_stopped_world);
    set_stopped(self, false);
    for_other_cores(self, resume_core);
    world.turn++;
    core_flag_requests(self);
    thread_allow_preemption(thread_current());
}
