#include "kernel/lock.h"

#include "kernel/clock.h"
#include "kernel/machine.h"
#include "kernel/panic.h"
#include "kernel/scheduler.h"

enum { MUTEX_SPIN_ROUNDS = 64 };

// Lives on the waiting thread's stack. Guarded by the queue's lock.
typedef struct {
    ListNode node;
    KernelThread *thread;
    atomic_bool is_signalled;
} Waiter;

static bool try_to_hold(Thread **holder, Thread *self) {
    Thread *nobody = NULL;
    return __atomic_load_n(holder, __ATOMIC_RELAXED) == NULL &&
           __atomic_compare_exchange_n(holder, &nobody, self, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
}

bool spin_try_lock(SpinLock *lock) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    ((KernelThread *)self)->spin_locks_held++; // early, since a core may be frozen at any instruction
    if (UNLIKELY(!try_to_hold(&lock->holder, self))) {
        ASSERT(lock->holder != self);
        ASSERT(!panic_is_on_this_core()); // the holder is frozen
        ((KernelThread *)self)->spin_locks_held--;
        thread_allow_preemption(self);
        return false;
    }
    return true;
}

void spin_lock(SpinLock *lock) {
    for (unsigned rounds = 0; UNLIKELY(!spin_try_lock(lock));)
        cpu_relax(&rounds);
}

void spin_unlock(SpinLock *lock) {
    Thread *self = thread_current();
    ASSERT(lock->holder == self);
    __atomic_store_n(&lock->holder, NULL, __ATOMIC_RELEASE); // partner: try_to_hold
    __atomic_signal_fence(__ATOMIC_SEQ_CST);                 // partner: the interrupt that freezes this core
    ((KernelThread *)self)->spin_locks_held--;
    thread_allow_preemption(self);
}

static void join_queue(WaitQueue *queue, Waiter *waiter) {
    *waiter = (Waiter){.thread = kernel_thread_current()};
    spin_lock(&queue->lock);
    list_append(&queue->waiters, &waiter->node);
    spin_unlock(&queue->lock);
}

// Taking the lock also keeps the waiter alive until its signaller has finished with it.
static bool leave_queue(WaitQueue *queue, Waiter *waiter) {
    spin_lock(&queue->lock);
    bool is_signalled = waiter->is_signalled;
    if (!is_signalled)
        list_remove(&queue->waiters, &waiter->node);
    spin_unlock(&queue->lock);
    return is_signalled;
}

static void await_signal(const Waiter *waiter, uint64_t deadline) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    while (!waiter->is_signalled && (deadline == DEADLINE_NEVER || clock_monotonic() < deadline))
        scheduler_block(deadline);
    thread_allow_preemption(self);
}

static void signal_waiters(WaitQueue *queue, size_t limit) {
    if (!__atomic_load_n(&queue->waiters.first, __ATOMIC_SEQ_CST))
        return;
    spin_lock(&queue->lock);
    for (ListNode *node; limit > 0 && (node = list_take_first(&queue->waiters)); limit--) {
        Waiter *waiter = CONTAINER_OF(node, Waiter, node);
        waiter->is_signalled = true;
        scheduler_wake(waiter->thread);
    }
    spin_unlock(&queue->lock);
}

static bool spin_for_mutex(Mutex *mutex, Thread *self) {
    for (unsigned round = 0; round < MUTEX_SPIN_ROUNDS && cpu_count() > 1; round++) {
        machine_pause();
        if (try_to_hold(&mutex->holder, self))
            return true;
    }
    return false;
}

// A woken waiter competes with newcomers. Handing the mutex over would idle it until that waiter had run.
void mutex_lock(Mutex *mutex) {
    Thread *self = thread_current();
    while (!try_to_hold(&mutex->holder, self) && !spin_for_mutex(mutex, self)) {
        ASSERT(mutex->holder != self);
        Waiter waiter;
        join_queue(&mutex->waiters, &waiter);
        atomic_thread_fence(memory_order_seq_cst); // partner: mutex_unlock
        if (__atomic_load_n(&mutex->holder, __ATOMIC_RELAXED))
            await_signal(&waiter, DEADLINE_NEVER);
        leave_queue(&mutex->waiters, &waiter);
    }
}

void mutex_unlock(Mutex *mutex) {
    ASSERT(mutex->holder == thread_current());
    __atomic_store_n(&mutex->holder, NULL, __ATOMIC_SEQ_CST); // partner: mutex_lock
    signal_waiters(&mutex->waiters, 1);
}

bool condition_wait(Condition *condition, Mutex *mutex, uint64_t deadline) {
    Waiter waiter;
    join_queue(&condition->waiters, &waiter);
    mutex_unlock(mutex);
    await_signal(&waiter, deadline);
    bool is_signalled = leave_queue(&condition->waiters, &waiter);
    mutex_lock(mutex);
    return is_signalled;
}

void condition_signal(Condition *condition) {
    signal_waiters(&condition->waiters, 1);
}

void condition_broadcast(Condition *condition) {
    signal_waiters(&condition->waiters, SIZE_MAX);
}
