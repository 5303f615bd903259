// The cores' queues of runnable threads, and how work spreads between them. Preemption must be deferred.
//
// Threads that were woken go ahead of those that were preempted, so one that mostly waits is not held up by a
// crowd that computes. They do so for one slice between them, and then a preempted thread has its turn.
//
// An idle core searches the others' queues for a while, and then halts. A core that queues a thread wakes a
// halted one only if none is searching. So while a core is idle, no thread waits for long.
#pragma once

#include "kernel/clock.h"
#include "kernel/core.h"

#define TIME_SLICE (3 * MILLISECOND)

// NULL, or the core that is kept for pinned threads. It takes no part in the spreading of work.
extern Core *_Atomic run_queue_reserved_core;

// Whether the core runs any thread. Kept cores take no part in the spreading of work either.
static inline bool run_queue_is_open(const Core *core) {
    return core != run_queue_reserved_core && !core->is_kept;
}

// Whether the core is set aside for the program. It then spins where another would halt under a timer.
static inline bool run_queue_is_isolated(const Core *core) {
    return run_queue_reserved_core && core != run_queue_reserved_core;
}

// Where the thread is to run: `core`, if it may.
static inline Core *run_queue_home(Core *core, const KernelThread *thread) {
    Core *reserved = run_queue_reserved_core;
    if (UNLIKELY(thread->kept_core) && thread->kept_core->is_kept)
        return thread->kept_core;
    if (UNLIKELY(reserved) && thread->is_pinned)
        return reserved;
    while (UNLIKELY(!run_queue_is_open(core)) && thread != &core->idle)
        core = core_at((core->cpu.index + 1) % cpu_count());
    return core;
}

void run_queue_add(Core *core, KernelThread *thread);
// NULL if the queue is empty.
KernelThread *run_queue_take(Core *core);
// Call after adding a thread that the core cannot run at once.
void run_queue_offer_work(void);
bool run_queue_has_idle_core(void);

// For the idle thread. Returns a stolen thread, or NULL when the core has something else to look at.
KernelThread *run_queue_search(Core *core);
// Moves a waiting thread from another core's queue to this one's, if there is one.
void run_queue_pull(Core *core);
// Moves a waiting thread to a core that has at least two fewer, if there is one.
void run_queue_push(Core *core);
