// Locks. All are ready to use when zeroed.
#pragma once

#include "kernel/list.h"
#include "kernel/thread.h"

// Defers preemption while held. Taking or releasing one is no preemption point for a thread that had
// already deferred preemption. Not for interrupt handlers.
typedef struct {
    Thread *holder;
} SpinLock;

void spin_lock(SpinLock *lock);
bool spin_try_lock(SpinLock *lock);
void spin_unlock(SpinLock *lock);

typedef struct {
    SpinLock lock;
    List waiters;
} WaitQueue;

// Blocks, so taking one is a preemption point.
typedef struct {
    Thread *holder;
    WaitQueue waiters;
} Mutex;

void mutex_lock(Mutex *mutex);
void mutex_unlock(Mutex *mutex);

typedef struct {
    WaitQueue waiters;
} Condition;

// Returns false once `deadline` has passed. May return early.
bool condition_wait(Condition *condition, Mutex *mutex, uint64_t deadline);
// These never block, and need not hold the mutex.
void condition_signal(Condition *condition);
void condition_broadcast(Condition *condition);

// These take the lock, and hold it until the enclosing scope ends.
#define SPIN_GUARD(lock) \
    __attribute__((cleanup(spin_end_guard))) SpinLock *const spin_guard_ UNUSED = spin_begin_guard(lock)
#define MUTEX_GUARD(mutex) \
    __attribute__((cleanup(mutex_end_guard))) Mutex *const mutex_guard_ UNUSED = mutex_begin_guard(mutex)

static inline SpinLock *spin_begin_guard(SpinLock *lock) {
    spin_lock(lock);
    return lock;
}

static inline void spin_end_guard(SpinLock *const *lock) {
    spin_unlock(*lock);
}

static inline Mutex *mutex_begin_guard(Mutex *mutex) {
    mutex_lock(mutex);
    return mutex;
}

static inline void mutex_end_guard(Mutex *const *mutex) {
    mutex_unlock(*mutex);
}
