// POSIX mutexes, conditions, reader-writer locks, semaphores and once-only initialization.
//
// Their sizes and static initializers are glibc's, so each is a few words, and a thread that must wait does
// so in a table, under the address of the word that it watches.
#include <stdatomic.h>

#include "kernel/clock.h"
#include "kernel/libc/exports.h"
#include "kernel/lock.h"

enum { WAITING_ROOM_COUNT = 64 };

typedef struct {
    Mutex mutex;
    Condition changed;
    atomic_uint waiter_count;
} WaitingRoom;

static WaitingRoom waiting_rooms[WAITING_ROOM_COUNT];

static WaitingRoom *room_for(const atomic_int *word) {
    return &waiting_rooms[(uintptr_t)word / 16 % WAITING_ROOM_COUNT];
}

// False if the word still has `value` at the deadline.
static bool wait_while(const atomic_int *word, int value, uint64_t deadline) {
    WaitingRoom *room = room_for(word);
    MUTEX_GUARD(&room->mutex);
    room->waiter_count++;
    while (*word == value && condition_wait(&room->changed, &room->mutex, deadline))
        continue;
    room->waiter_count--;
    return *word != value;
}

static Status announce_change(const atomic_int *word) {
    WaitingRoom *room = room_for(word);
    if (room->waiter_count > 0) {
        MUTEX_GUARD(&room->mutex);
        condition_broadcast(&room->changed);
    }
    return STATUS_OK;
}

static bool replace(atomic_int *word, int expected, int desired) {
    return atomic_compare_exchange_strong(word, &expected, desired);
}

// For the objects and attributes that own nothing.
static int libc_destroy(void) {
    return STATUS_OK;
}

// An attribute object is one int: a mutex's kind, or a condition's clock.
static int libc_set_attribute(int *attributes, int value) {
    *attributes = value;
    return STATUS_OK;
}

static int libc_clear_attribute(int *attributes) {
    return libc_set_attribute(attributes, 0);
}

// Mutexes

enum { KIND_NORMAL, KIND_RECURSIVE, KIND_ERROR_CHECKING };

typedef struct {
    atomic_int is_held;
    unsigned extra_holds;
    Thread *_Atomic holder;
    int kind;
} PosixMutex;

_Static_assert(offsetof(PosixMutex, kind) == 16, "where glibc's initializers put the kind");

static int libc_pthread_mutex_init(PosixMutex *mutex, const int *kind) {
    *mutex = (PosixMutex){.kind = kind == NULL ? KIND_NORMAL : *kind};
    return STATUS_OK;
}

static int libc_pthread_mutex_trylock(PosixMutex *mutex) {
    if (mutex->kind == KIND_RECURSIVE && mutex->holder == thread_current())
        mutex->extra_holds++;
    else if (replace(&mutex->is_held, false, true))
        atomic_store_explicit(&mutex->holder, thread_current(), memory_order_relaxed);
    else
        return EBUSY;
    return STATUS_OK;
}

static int libc_pthread_mutex_lock(PosixMutex *mutex) {
    if (mutex->kind == KIND_ERROR_CHECKING && mutex->holder == thread_current())
        return EDEADLK;
    while (libc_pthread_mutex_trylock(mutex) != STATUS_OK)
        wait_while(&mutex->is_held, true, DEADLINE_NEVER);
    return STATUS_OK;
}

static int libc_pthread_mutex_unlock(PosixMutex *mutex) {
    if (mutex->kind != KIND_NORMAL && mutex->holder != thread_current())
        return EPERM;
    if (mutex->extra_holds > 0) {
        mutex->extra_holds--;
        return STATUS_OK;
    }
    atomic_store_explicit(&mutex->holder, NULL, memory_order_relaxed);
    mutex->is_held = false;
    return announce_change(&mutex->is_held);
}

// Conditions. A signal wakes every waiter, as POSIX allows.

typedef struct {
    atomic_int signals;
    clockid_t clock;
} PosixCondition;

static int libc_pthread_cond_init(PosixCondition *condition, const int *clock) {
    *condition = (PosixCondition){.clock = clock == NULL ? CLOCK_REALTIME : *clock};
    return STATUS_OK;
}

static uint64_t deadline_at(clockid_t clock, const struct timespec *time) {
    if (time == NULL)
        return DEADLINE_NEVER;
    uint64_t origin = clock == CLOCK_REALTIME ? clock_wall() - clock_monotonic() : 0;
    return MAX(libc_nanoseconds(time), origin) - origin;
}

static int libc_pthread_cond_clockwait(PosixCondition *condition, PosixMutex *mutex, clockid_t clock,
                                       const struct timespec *time) {
    int signals = condition->signals;
    libc_pthread_mutex_unlock(mutex);
    bool is_signalled = wait_while(&condition->signals, signals, deadline_at(clock, time));
    libc_pthread_mutex_lock(mutex);
    return is_signalled ? STATUS_OK : ETIMEDOUT;
}

static int libc_pthread_cond_timedwait(PosixCondition *condition, PosixMutex *mutex,
                                       const struct timespec *time) {
    return libc_pthread_cond_clockwait(condition, mutex, condition->clock, time);
}

static int libc_pthread_cond_wait(PosixCondition *condition, PosixMutex *mutex) {
    return libc_pthread_cond_timedwait(condition, mutex, NULL);
}

static int libc_pthread_cond_broadcast(PosixCondition *condition) {
    condition->signals++;
    return announce_change(&condition->signals);
}

// Reader-writer locks: a count of readers, or WRITER.

enum { WRITER = -1 };

static int libc_pthread_rwlock_rdlock(atomic_int *lock) {
    for (int seen; (seen = *lock) == WRITER || !replace(lock, seen, seen + 1);)
        if (seen == WRITER)
            wait_while(lock, WRITER, DEADLINE_NEVER);
    return STATUS_OK;
}

static int libc_pthread_rwlock_wrlock(atomic_int *lock) {
    for (int seen; (seen = *lock) != 0 || !replace(lock, 0, WRITER);)
        if (seen != 0)
            wait_while(lock, seen, DEADLINE_NEVER);
    return STATUS_OK;
}

static int libc_pthread_rwlock_unlock(atomic_int *lock) {
    *lock += *lock == WRITER ? 1 : -1;
    return announce_change(lock);
}

// Semaphores

static int libc_sem_init(int *count, UNUSED int is_shared, int initial) {
    return libc_set_attribute(count, initial);
}

static int libc_sem_wait(atomic_int *count) {
    for (int seen; (seen = *count) == 0 || !replace(count, seen, seen - 1);)
        wait_while(count, 0, DEADLINE_NEVER);
    return 0;
}

static int libc_sem_post(atomic_int *count) {
    ++*count;
    return announce_change(count);
}

// Once only. C++ compilers test the lowest byte of a guard for ONCE_DONE themselves.

enum { ONCE_NOT_STARTED = 0, ONCE_DONE = 1, ONCE_RUNNING = 0x100 };

static int libc___cxa_guard_acquire(atomic_int *guard) {
    while (*guard != ONCE_DONE) {
        if (replace(guard, ONCE_NOT_STARTED, ONCE_RUNNING))
            return true;
        wait_while(guard, ONCE_RUNNING, DEADLINE_NEVER);
    }
    return false;
}

static void libc___cxa_guard_release(atomic_int *guard) {
    *guard = ONCE_DONE;
    announce_change(guard);
}

static void libc___cxa_guard_abort(atomic_int *guard) {
    *guard = ONCE_NOT_STARTED;
    announce_change(guard);
}

static int libc_pthread_once(atomic_int *guard, void (*function)(void)) {
    if (libc___cxa_guard_acquire(guard)) {
        function();
        libc___cxa_guard_release(guard);
    }
    return STATUS_OK;
}

const Export synchronization_exports[] = {
    EXPORT_AS(pthread_mutexattr_init, clear_attribute),
    EXPORT_AS(pthread_mutexattr_settype, set_attribute),
    EXPORT_AS(pthread_mutexattr_destroy, destroy),
    EXPORT(pthread_mutex_init),
    EXPORT(pthread_mutex_trylock),
    EXPORT(pthread_mutex_lock),
    EXPORT(pthread_mutex_unlock),
    EXPORT_AS(pthread_mutex_destroy, destroy),
    EXPORT_AS(pthread_condattr_init, clear_attribute),
    EXPORT_AS(pthread_condattr_setclock, set_attribute),
    EXPORT_AS(pthread_condattr_destroy, destroy),
    EXPORT(pthread_cond_init),
    EXPORT(pthread_cond_wait),
    EXPORT(pthread_cond_timedwait),
    EXPORT(pthread_cond_clockwait),
    EXPORT(pthread_cond_broadcast),
    EXPORT_AS(pthread_cond_signal, pthread_cond_broadcast),
    EXPORT_AS(pthread_cond_destroy, destroy),
    EXPORT_AS(pthread_rwlock_init, clear_attribute),
    EXPORT(pthread_rwlock_rdlock),
    EXPORT(pthread_rwlock_wrlock),
    EXPORT(pthread_rwlock_unlock),
    EXPORT_AS(pthread_rwlock_destroy, destroy),
    EXPORT(sem_init),
    EXPORT(sem_wait),
    EXPORT(sem_post),
    EXPORT_AS(sem_destroy, destroy),
    EXPORT(__cxa_guard_acquire),
    EXPORT(__cxa_guard_release),
    EXPORT(__cxa_guard_abort),
    EXPORT(pthread_once),
    {0},
};
