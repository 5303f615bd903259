#include "jvm/threads/parking.h"

#include "jvm/linker/well_known.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/control.h"
#include "kernel/clock.h"

// A thread cannot end while another, which is waking it, holds the lock that its address picks.
static struct { _Alignas(64) SpinLock lock; } lifetime_locks[64];

static SpinLock *lifetime_lock(const JavaThread *thread) {
    return &lifetime_locks[(uintptr_t)thread / sizeof *thread % COUNT_OF(lifetime_locks)].lock;
}

void parking_disconnect(JavaThread *thread) {
    SPIN_GUARD(lifetime_lock(thread));
    KNOWN_FIELD(JavaThread *, thread->object, Thread, eetop) = NULL;
}

void parking_unpark(Ref thread_object) {
    JavaThread *target = java_thread_of(thread_object);
    if (!target)
        return;
    SPIN_GUARD(lifetime_lock(target));
    if (java_thread_of(thread_object) != target)
        return;
    __atomic_store_n(&target->park_permit, true, __ATOMIC_SEQ_CST); // partner: take_permit
    thread_unpark(target->kernel_thread);
}

// Every wait checks for an interrupt when it wakes. HotSpot leaves a permit too.
void parking_interrupt(Ref thread_object) {
    parking_unpark(thread_object);
}

bool parking_is_interrupted(const JavaThread *thread) {
    return thread->object && KNOWN_FIELD(volatile bool, thread->object, Thread, interrupted);
}

bool parking_throw_if_interrupted(JavaThread *thread, const char *message) {
    if (!parking_is_interrupted(thread))
        return false;
    KNOWN_FIELD(volatile bool, thread->object, Thread, interrupted) = false;
    control_serve(thread);
    if (!thread->exception)
        THROW(thread, InterruptedException, message ? "%s" : NULL, message);
    return true;
}

bool parking_check_timeout(JavaThread *thread, int64_t milliseconds) {
    if (milliseconds < 0)
        THROW(thread, IllegalArgumentException, "timeout value is negative");
    return milliseconds >= 0;
}

uint64_t parking_deadline(int64_t count, uint64_t unit) {
    // A wait of centuries has no end that matters, but it must still count as timed.
    return clock_monotonic() + MIN((uint64_t)MAX(count, 0), INT64_MAX / unit) * unit;
}

bool parking_has_passed(uint64_t deadline) {
    return deadline != DEADLINE_NEVER && clock_monotonic() >= deadline;
}

void parking_sleep(JavaThread *thread, int64_t milliseconds) {
    if (!parking_check_timeout(thread, milliseconds))
        return;
    uint64_t deadline = parking_deadline(milliseconds, MILLISECOND);
    thread->waited_count++;
    java_thread_set_status(thread, THREAD_SLEEPING);
    if (milliseconds == 0)
        thread_yield();
    while (!parking_is_interrupted(thread) && !parking_has_passed(deadline))
        thread_park(deadline);
    java_thread_set_status(thread, THREAD_RUNNABLE);
    parking_throw_if_interrupted(thread, "sleep interrupted");
}

static bool take_permit(JavaThread *thread) {
    return __atomic_exchange_n(&thread->park_permit, false, __ATOMIC_SEQ_CST); // partner: parking_unpark
}

static uint64_t park_deadline(bool is_absolute, int64_t time) {
    if (is_absolute)
        return parking_deadline(MAX(time, 0) - (int64_t)(clock_wall() / MILLISECOND), MILLISECOND);
    return time == 0 ? DEADLINE_NEVER : parking_deadline(time, 1);
}

void parking_park(JavaThread *thread, bool is_absolute, int64_t time) {
    uint64_t deadline = park_deadline(is_absolute, time);
    thread->waited_count++;
    java_thread_set_status(thread, time ? THREAD_PARKED_TIMED : THREAD_PARKED);
    while (!take_permit(thread) && !parking_is_interrupted(thread) && !parking_has_passed(deadline))
        thread_park(deadline);
    java_thread_set_status(thread, THREAD_RUNNABLE);
}
