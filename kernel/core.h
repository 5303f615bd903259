// The kernel's private records of a thread and of a core, and how a core is interrupted, woken and timed.
//
// An interrupt handler takes no lock and makes no decision. It notes a request in the core's record, and the
// running thread serves it at its next preemption point. If that thread has not deferred preemption, the
// handler diverts it there at once. So deferring preemption is the only mask that the kernel needs.
#pragma once

#include <stdatomic.h>

#include "kernel/deadline_heap.h"
#include "kernel/lock.h"
#include "kernel/panic.h"

typedef enum {
    THREAD_ACTIVE,  // running, or on its way off a core
    THREAD_WOKEN,   // woken since it last blocked: queued, or to return at once from its next block
    THREAD_BLOCKED, // wholly off its core; whoever wakes it queues it
} ThreadState;

typedef struct KernelThread {
    Thread thread;
    void *stack_pointer; // while switched out
    void (*function)(void *argument);
    void *argument;
    _Atomic ThreadState state;
    atomic_bool has_permit;
    atomic_uint references;
    unsigned spin_locks_held;
    bool is_started;
    bool is_pinned;            // to the reserved core
    bool is_collector;         // to the hardware counters
    bool was_preempted;        // or yielded, when it last left a core
    _Atomic int64_t time_used; // see scheduler.c
    struct Core *last_core;
    struct Core *kept_core; // NULL, or where it runs while that core is kept
    ListNode queue_node;
    DeadlineNode sleep_node;
} KernelThread;

typedef enum {
    REQUEST_SCHEDULE = 1, // the alarm has rung, or another core has added to the queue
    REQUEST_HANDLERS = 2, // device interrupts have arrived
    REQUEST_STOP = 4,
} Request;

typedef enum {
    CORE_RUNNING,
    CORE_HALTED, // idle; may be stopped without being woken
    CORE_STOP_REQUESTED,
    CORE_STOPPED,
    CORE_STOPPED_HALTED,
    CORE_RESUMING,
} CoreState;

// What a thread is to do once an interrupt or fault handler has returned to it.
typedef struct Diversion {
    Registers registers;                                 // where it was, and will resume
    void (*function)(const struct Diversion *diversion); // may be NULL
    void *address;
    bool is_write;
} Diversion;

typedef struct Core {
    Cpu cpu;

    // Used only by this core and its interrupt handlers.
    KernelThread idle;
    KernelThread *stopped_thread;            // runs first when the world resumes
    KernelThread *previous;                  // the thread just switched from,
    void (*settle_previous)(KernelThread *); // and what to do with it
    uint64_t running_since, slice_end;
    volatile uint64_t alarm; // when the scheduler wants its next request
    volatile uint64_t armed; // when the timer will fire, which may be earlier
    Diversion diversion;
    bool is_in_stopped_world;
    CpuCounters counters;

    _Alignas(64) SpinLock queue_lock;
    List woken_threads, preempted_threads;
    uint64_t woken_turn_end; // zero unless woken threads are going ahead of a preempted one
    volatile unsigned queue_length, dequeue_count; // other cores peek at these
    atomic_bool is_kept;                           // see thread_keep_core

    _Alignas(64) SpinLock sleepers_lock;
    DeadlineHeap sleepers;
    volatile uint64_t first_wake_up;

    _Alignas(64) atomic_uint requests;
    _Atomic CoreState state;
    atomic_uint woken;
    atomic_bool is_halted;
    atomic_bool wants_work;    // idle, and no longer searching
    atomic_bool awaits_device; // in interrupt_wait_until
    atomic_uint worker_number; // not zero while stopped-world work is waiting for this core
} Core;

static inline Core *core_current(void) {
    return (Core *)cpu_current();
}

static inline Core *core_at(unsigned index) {
    return (Core *)cpu_at(index);
}

static inline KernelThread *kernel_thread_current(void) {
    return (KernelThread *)thread_current();
}

// For the ports, which start one core at a time. The first returns the record for the next core. That core
// points its GS base at it, calls the second, and from then on counts as running its idle thread.
Core *core_prepare(void);
void core_add(Core *core);

// Any core may ask any other, or itself.
void core_request(Core *core, Request request);
// Passes this core's requests on to its running thread.
void core_flag_requests(Core *core);

// Waits until an interrupt or core_wake, spinning first. May return early. Preemption must be deferred.
void core_wait(Core *core, uint64_t spin_time);
void core_wake(Core *core);
// Spins until `*word` is not zero, for at most `duration`.
bool core_spin(const atomic_uint *word, uint64_t duration);

// Asks for REQUEST_SCHEDULE at `deadline`.
void core_set_alarm(Core *core, uint64_t deadline);
// Asks for an interrupt, and no more, by `deadline`.
void core_interrupt_by(Core *core, uint64_t deadline);

// For the ports' interrupt handlers.
void core_timer_expired(void);
void core_take_interrupt(void);
// Whether the interrupted thread should be diverted to a preemption point.
bool core_should_preempt(void);
// Returns the address at which the handler must resume the thread.
uintptr_t core_divert(Diversion diversion);
