// Kernel threads, scheduled preemptively on all cores.
//
// A thread may defer preemption. An interrupt that wants its core (the end of a time slice, a stop of the
// world) then only sets `preemption_requested` and clears `*poll_word`; the thread gives way when it calls
// thread_preemption_point, blocks, or ends the deferral. Blocking is allowed while preemption is deferred,
// but not while a spin lock is held.
#pragma once

#include "kernel/cpu.h"
#include "kernel/virtual.h"

// The part of a thread's record that code outside the scheduler may use.
typedef struct Thread {
    volatile unsigned preemption_deferrals;
    volatile bool preemption_requested;
    volatile uintptr_t *poll_word;  // NULL if the thread does not poll
    volatile uintptr_t *poll_floor; // set to the maximum whenever `*poll_word` is cleared
    void *guest;                    // belongs to the program that the kernel hosts
    uintptr_t stack_low;            // lowest usable address; guard pages lie below
    uintptr_t stack_high;
    int error_number;               // errno, for the C library layer and for musl
    struct ThreadStorage *storage;  // belongs to thread_storage.c
    struct StreamWait *stream_wait; // these two belong to files/stream.c
    bool is_signalled;
    const char *name; // on a timeline; NULL, or lasting until the exit
} Thread;

#define DEADLINE_NEVER UINT64_MAX
#define THREAD_GUARD_SIZE (64 * KIB)

static inline Thread *thread_current(void) {
    Thread *thread;
    __asm__ volatile("mov %%gs:8, %0" : "=r"(thread));
    return thread;
}

// The thread exists until its function has returned and its creator has called thread_release.
// Stack pages are committed as they are touched.
Status thread_create(Thread **created, size_t stack_size, void (*function)(void *), void *argument);
void thread_start(Thread *thread);
void thread_release(Thread *thread);
// From now on, core `index` runs only pinned threads, and they run nowhere else. It still takes interrupts,
// and its share of the work in a stopped world. Fails with EINVAL unless there is such a core and another.
Status thread_reserve_core(unsigned index);
void thread_free_reserved_core(void);
// Before the thread is started. It has no effect while no core is reserved.
void thread_pin(Thread *thread);
// Keeps a further core, likewise, for the threads that are pinned to it by number; or frees it again. The
// caller leaves a core open to all others.
void thread_keep_core(unsigned index, bool is_kept);
// Before the thread is started.
void thread_pin_to(Thread *thread, unsigned index);
// The cores that are neither reserved nor kept.
unsigned thread_open_core_count(void);
// The stacks of ended threads are kept for reuse. This returns their pages.
void thread_free_cached_stacks(void);

// Whether the calling thread's stack can grow by `size`. A deep stack has no room once memory has run out, so
// that recursion which checks this cannot drain the reserve from which stacks grow.
static inline bool thread_has_stack_room(const Thread *self, size_t size) {
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return frame > self->stack_low + size &&
           (frame > self->stack_high - 32 * KIB || physical_free_bytes() > 0);
}

void thread_yield(void);
// Whether the calling thread's core is one that is to take no timer interrupts.
bool thread_is_isolated(void);
// Blocks until the thread has a permit, which it consumes, or until clock_monotonic reaches `deadline`.
// May return early. The kernel's own locks leave the permit alone.
void thread_park(uint64_t deadline);
// Gives the thread its one permit. Never blocks, and is no preemption point.
void thread_unpark(Thread *thread);
uint64_t thread_cpu_time(Thread *thread); // nanoseconds

// Serves whatever was requested while preemption was deferred.
void thread_preemption_point(void);

static inline void thread_defer_preemption(Thread *self) {
    self->preemption_deferrals++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST); // partner: this core's interrupt handlers
}

static inline void thread_allow_preemption(Thread *self) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST); // partner: this core's interrupt handlers
    if (--self->preemption_deferrals == 0 && UNLIKELY(self->preemption_requested))
        thread_preemption_point();
}
