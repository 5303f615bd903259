#include "kernel/scheduler.h"

#include <errno.h>

#include "kernel/clock.h"
#include "kernel/context.h"
#include "kernel/cooperation.h"
#include "kernel/events.h"
#include "kernel/interrupt.h"
#include "kernel/machine.h"
#include "kernel/panic.h"
#include "kernel/random_span.h"
#include "kernel/run_queue.h"
#include "kernel/world.h"

#define IDLE_STACK_SIZE MIB // stopped-world work runs on it

// Time used is one word, so that any core can read it: twice the total while the thread is off a core, and
// while it is on one, twice the total less the clock, plus one.
static void charge_time(KernelThread *previous, KernelThread *next, uint64_t now) {
    int64_t change = 2 * (int64_t)now - 1;
    atomic_store_explicit(&previous->time_used, previous->time_used + change, memory_order_relaxed);
    atomic_store_explicit(&next->time_used, next->time_used - change, memory_order_relaxed);
}

uint64_t thread_cpu_time(Thread *thread) {
    int64_t word = ((KernelThread *)thread)->time_used;
    return (word >> 1) + (word & 1 ? clock_monotonic() : 0);
}

uint64_t cpu_busy_time(void) {
    uint64_t total = 0;
    for (unsigned i = 0; i < cpu_count(); i++) {
        uint64_t idle_time = thread_cpu_time(&((Core *)cpu_at(i))->idle.thread);
        total += clock_monotonic() - idle_time;
    }
    return total;
}

static RandomSpans slice_lengths; // unseeded unless slices vary

void cpu_vary_time_slices(uint64_t seed) {
    slice_lengths = random_spans_from(seed);
}

static uint64_t next_slice(void) {
    return LIKELY(!slice_lengths.state) ? TIME_SLICE : random_span_next(&slice_lengths, TIME_SLICE);
}

static void update_alarm(Core *core) {
    uint64_t first_wake_up = core->first_wake_up;
    core_set_alarm(core, MIN(core->slice_end, first_wake_up));
}

// A slice is timed only from when there is a thread to give way to.
static void start_slice_if_contended(Core *core) {
    if (core->queue_length == 0)
        core->slice_end = DEADLINE_NEVER;
    else if (core->slice_end == DEADLINE_NEVER)
        core->slice_end = clock_monotonic() + next_slice();
    update_alarm(core);
}

static void make_runnable(KernelThread *thread) {
    Core *core = core_current(), *home = run_queue_home(core, thread);
    run_queue_add(home, thread);
    if (home != core) {
        core_request(home, REQUEST_SCHEDULE);
        if (run_queue_is_open(home))
            run_queue_offer_work();
        return;
    }
    bool runs_next = kernel_thread_current() == &core->idle && core->queue_length == 1 &&
                     !core->is_in_stopped_world && !core->stopped_thread;
    if (!runs_next) {
        start_slice_if_contended(core);
        run_queue_offer_work();
    }
}

void scheduler_wake(KernelThread *thread) {
    if (atomic_exchange(&thread->state, THREAD_WOKEN) == THREAD_BLOCKED)
        make_runnable(thread);
}

static bool must_leave(Core *core) {
    return run_queue_home(core, kernel_thread_current()) != core;
}

void (*thread_resume_hook)(Thread *self);

void scheduler_finish_switch(void) {
    machine_end_switch();
    Core *core = core_current();
    if (core->settle_previous)
        core->settle_previous(core->previous);
    if (must_leave(core)) // it was queued before the core was reserved
        core->requests |= REQUEST_SCHEDULE;
    core_flag_requests(core);
    if (UNLIKELY(thread_resume_hook))
        thread_resume_hook(thread_current());
}

// No other core can find the thread until `settle` has run, and by then its registers are saved.
static void switch_to(Core *core, KernelThread *next, void (*settle)(KernelThread *previous)) {
    KernelThread *self = kernel_thread_current();
    uint64_t now = clock_monotonic();
    charge_time(self, next, now);
    if (self != &core->idle)
        events_record(EVENT_THREAD, self->thread.name, core->running_since, now);
    core->counters.context_switches++;
    core->counters.migrations += next->last_core && next->last_core != core;
    next->last_core = core;
    if (UNLIKELY(self->is_collector != next->is_collector))
        hardware_counters_charge(next->is_collector);
    core->previous = self;
    core->settle_previous = settle;
    core->running_since = now;
    // A stop of the world does not renew a slice, or frequent stops would starve the queue.
    if (!core->stopped_thread)
        core->slice_end = core->queue_length ? now + next_slice() : DEADLINE_NEVER;
    if (next == core->stopped_thread)
        core->stopped_thread = NULL;
    update_alarm(core);

    machine_begin_switch(&next->thread);
    __atomic_store_n(&core->cpu.thread, &next->thread, __ATOMIC_RELAXED);
    context_switch(&self->stack_pointer, next->stack_pointer);
    scheduler_finish_switch();
}

static void switch_away(Core *core, void (*settle)(KernelThread *previous)) {
    KernelThread *next = core->requests & REQUEST_STOP ? NULL : run_queue_take(core);
    switch_to(core, next ? next : &core->idle, settle);
}

static void note_first_wake_up(Core *core) {
    core->first_wake_up = core->sleepers.root ? core->sleepers.root->deadline : DEADLINE_NEVER;
}

static void add_sleeper(Core *core, KernelThread *thread, uint64_t deadline) {
    spin_lock(&core->sleepers_lock);
    deadline_heap_insert(&core->sleepers, &thread->sleep_node, deadline);
    note_first_wake_up(core);
    spin_unlock(&core->sleepers_lock);
}

// Taking the lock also keeps the thread alive until wake_sleepers has finished with it.
static void remove_sleeper(Core *core, KernelThread *thread) {
    spin_lock(&core->sleepers_lock);
    deadline_heap_remove(&core->sleepers, &thread->sleep_node);
    note_first_wake_up(core);
    spin_unlock(&core->sleepers_lock);
}

static void wake_sleepers(Core *core, uint64_t now) {
    spin_lock(&core->sleepers_lock);
    for (DeadlineNode *node; (node = core->sleepers.root) && node->deadline <= now;) {
        deadline_heap_remove(&core->sleepers, node);
        scheduler_wake(CONTAINER_OF(node, KernelThread, sleep_node));
    }
    note_first_wake_up(core);
    spin_unlock(&core->sleepers_lock);
}

// Serves all but a stop. Returns whether the running thread's slice is over.
static bool serve_requests(Core *core) {
    unsigned requests = core->requests & ~REQUEST_STOP;
    if (!requests)
        return false;
    core->requests &= ~requests;
    if (requests & REQUEST_HANDLERS)
        interrupt_run_handlers();
    uint64_t now = clock_monotonic();
    wake_sleepers(core, now);
    start_slice_if_contended(core);
    // With every core busy, a sleeper need not wait for a thread that has already had a slice's worth.
    bool has_had_enough = now >= core->running_since + TIME_SLICE && !run_queue_has_idle_core();
    return core->queue_length > 0 && (now >= core->slice_end || has_had_enough);
}

void scheduler_allow_stop(void) {
    Core *core = core_current();
    if (core->requests & REQUEST_STOP) {
        core->stopped_thread = kernel_thread_current();
        switch_to(core, &core->idle, NULL);
    }
}

static void give_way(Core *core) {
    KernelThread *next = run_queue_take(core);
    if (!next)
        return;
    KernelThread *self = kernel_thread_current();
    self->was_preempted = true;
    switch_to(core, next, make_runnable);
    self->was_preempted = false;
}

static void serve_preemption(KernelThread *self) {
    Core *core = core_current();
    ASSERT(self->spin_locks_held == 0);
    self->thread.preemption_requested = false;
    if (core->is_in_stopped_world)
        return; // the requests are flagged again when the world resumes
    scheduler_allow_stop();
    bool is_slice_over = serve_requests(core);
    if (must_leave(core)) {
        switch_away(core, make_runnable);
    } else if (is_slice_over) {
        run_queue_push(core);
        give_way(core);
    }
}

static void send_threads_home(void) {
    thread_defer_preemption(thread_current());
    for (unsigned i = 0; i < cpu_count(); i++)
        core_request(core_at(i), REQUEST_SCHEDULE);
    thread_allow_preemption(thread_current());
}

static void set_reserved_core(Core *core) {
    run_queue_reserved_core = core;
    send_threads_home();
}

void thread_keep_core(unsigned index, bool is_kept) {
    core_at(index)->is_kept = is_kept;
    send_threads_home();
}

unsigned thread_open_core_count(void) {
    unsigned count = 0;
    for (unsigned i = 0; i < cpu_count(); i++)
        count += run_queue_is_open(core_at(i));
    return count;
}

Status thread_reserve_core(unsigned index) {
    if (index >= cpu_count() || cpu_count() == 1)
        return EINVAL;
    set_reserved_core(core_at(index));
    return STATUS_OK;
}

void thread_free_reserved_core(void) {
    set_reserved_core(NULL);
}

void thread_preemption_point(void) {
    Thread *self = thread_current();
    do {
        thread_defer_preemption(self);
        serve_preemption((KernelThread *)self);
        atomic_signal_fence(memory_order_seq_cst); // partner: this core's interrupt handlers
        self->preemption_deferrals--;
    } while (self->preemption_requested && self->preemption_deferrals == 0);
}

void thread_yield(void) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    serve_preemption((KernelThread *)self);
    Core *core = core_current();
    if (core->queue_length == 0 && !run_queue_has_idle_core())
        run_queue_pull(core);
    if (!core->is_in_stopped_world)
        give_way(core);
    thread_allow_preemption(self);
}

bool thread_is_isolated(void) {
    return run_queue_is_isolated(core_current());
}

void thread_yield_to_woken(void) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    serve_preemption((KernelThread *)self);
    Core *core = core_current();
    if (!core->is_in_stopped_world && core->woken_threads.first)
        give_way(core);
    thread_allow_preemption(self);
}

static void settle_blocked(KernelThread *thread) {
    ThreadState expected = THREAD_ACTIVE;
    if (!atomic_compare_exchange_strong(&thread->state, &expected, THREAD_BLOCKED))
        make_runnable(thread);
}

void scheduler_block(uint64_t deadline) {
    KernelThread *self = kernel_thread_current();
    Core *core = core_current();
    if (self->spin_locks_held > 0 || core->is_in_stopped_world || self == &core->idle)
        panic("a thread blocked with a spin lock held, in a stopped world, or in an interrupt handler");
    serve_requests(core);
    if (self->state == THREAD_ACTIVE) {
        if (deadline != DEADLINE_NEVER)
            add_sleeper(core, self, deadline);
        switch_away(core, settle_blocked);
        if (deadline != DEADLINE_NEVER)
            remove_sleeper(core, self);
    }
    self->state =
        THREAD_ACTIVE; // a full fence, before the caller reads its condition; partner: scheduler_wake
}

_Noreturn void scheduler_exit(void (*destroy)(KernelThread *thread)) {
    switch_away(core_current(), destroy);
    __builtin_unreachable();
}

static KernelThread *find_thread(Core *core) {
    if (core->requests & REQUEST_STOP)
        world_join(core);
    if (core->stopped_thread)
        return core->stopped_thread;
    serve_requests(core);
    KernelThread *thread = run_queue_take(core);
    return thread ? thread : run_queue_search(core);
}

static _Noreturn void idle(void) {
    machine_end_switch();
    for (Core *core = core_current();;) {
        KernelThread *next = find_thread(core);
        if (next)
            switch_to(core, next, NULL);
    }
}

_Noreturn void scheduler_run(void) {
    static void *abandoned_stack_pointer;
    KernelThread *self = &core_current()->idle;
    if (thread_prepare_stack(self, IDLE_STACK_SIZE, idle) != STATUS_OK)
        panic_out_of_memory();
    machine_begin_switch(&self->thread);
    context_switch(&abandoned_stack_pointer, self->stack_pointer);
    __builtin_unreachable();
}
