// Threads that collect while the program runs. One of them leads: it runs the plan's cycle, begins that
// cycle's pauses, and calls on the others.
//
// They are in the JVM as Java threads are, so they may touch the heap, and no pause begins until they poll or
// block. A long loop calls concurrent_poll every few microseconds, at a point where a pause may move or free
// whatever the plan's pauses do.
#pragma once

#include "jvm/heap/collection.h"
#include "kernel/clock.h"

// From a plan's `start`. The threads are made when the first cycle is requested. `default_count` is their
// number unless ConcGCThreads gives it.
void concurrent_start(void (*cycle)(CollectionCause cause), unsigned default_count);
unsigned concurrent_thread_count(void);

// Asks for a cycle, to follow the one that is under way. Never blocks, so it suits pauses and allocation.
void concurrent_request(CollectionCause cause);
// Whether a cycle has been requested or is under way.
bool concurrent_is_busy(void);
// Blocks until the cycles that have been requested so far have ended. A safepoint.
void concurrent_await(void);
// In a stopped world: makes those cycles end early. Their threads see it when they next poll.
void concurrent_abort(void);

// The rest is for the threads themselves.
bool concurrent_is_aborted(void);

// For -XX:+InterleaveConcurrentGC: when the threads next stand aside. Otherwise zero.
extern uint64_t concurrent_next_rest;

// Whether a pause, or another thread, is waiting for this core.
static inline bool concurrent_is_awaited(void) {
    return thread_current()->preemption_requested ||
           (UNLIKELY(concurrent_next_rest) && clock_monotonic() >= concurrent_next_rest);
}

// A safepoint, for when concurrent_is_awaited.
void concurrent_give_way(void);

// A safepoint. False once the cycle is aborted.
static inline bool concurrent_poll(void) {
    if (UNLIKELY(concurrent_is_awaited()))
        concurrent_give_way();
    return !concurrent_is_aborted();
}

// Blocks for about this many nanoseconds. False once the cycle is aborted.
bool concurrent_sleep(uint64_t duration);

// Waits a little, for worker_acquire.
bool concurrent_idle(unsigned *rounds);

// These are for the leader, and return false if the cycle is aborted.
// Runs `work` on every thread, numbered from 0, and waits for all.
bool concurrent_run(void (*work)(unsigned thread));
// Shares out the regions in use that `wants`, and polls between them. A pause may come between the two calls
// only if `work` polls.
bool concurrent_run_on_regions(bool (*wants)(const Region *region),
                               void (*work)(Region *region, unsigned thread));
// Stops the world, retires the allocation buffers and runs `work` with all workers active, unless the cycle
// is aborted by then. The log shows "Pause `name`" under the cycle's `id`.
bool concurrent_pause(uint64_t id, const char *name, void (*work)(Collection *collection));
