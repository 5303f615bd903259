#include "jvm/threads/monitor.h"

#include "jvm/runtime/exceptions.h"
#include "jvm/threads/lazy_roots.h"
#include "jvm/threads/parking.h"
#include "kernel/clock.h"
#include "kernel/list.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUE_COUNT = 512, SPIN_ROUNDS = 8, STORE_DELAY = 512 };
enum { LOCK_BYTE = 0xff, HASH_BITS_IN_LOCK_BYTE = 8 - STATUS_HASH_SHIFT };

#define FIRST_WATCH_PERIOD MILLISECOND
#define LONGEST_WATCH_PERIOD (4000 * MILLISECOND)

// On the stack of a thread that waits for its `blocked_on`.
typedef struct {
    ListNode node;
    JavaThread *thread;
    enum { AWAITING_NOTIFY, AWAITING_LOCK, AWAKE } volatile state;
    bool is_watching; // it set CONTENDED, which the owner may have missed
} MonitorWaiter;

typedef struct {
    _Alignas(64) SpinLock lock;
    List entrants, sleepers; // AWAITING_LOCK and AWAITING_NOTIFY, oldest first
} MonitorQueue;

static MonitorQueue queues[QUEUE_COUNT];

static uint32_t *status_of(Ref object) {
    return &ref_object(object)->status;
}

// Marsaglia's xorshift. The result is never zero, even without its lowest bits.
static uint32_t next_hash(JavaThread *thread) {
    do {
        thread->hash_state ^= thread->hash_state << 13;
        thread->hash_state ^= thread->hash_state >> 17;
        thread->hash_state ^= thread->hash_state << 5;
    } while (thread->hash_state <= LOCK_BYTE);
    return thread->hash_state >> STATUS_HASH_SHIFT;
}

int32_t object_identity_hash(JavaThread *thread, Ref object) {
    uint32_t status = __atomic_load_n(status_of(object), __ATOMIC_RELAXED);
    while (!(status >> STATUS_HASH_SHIFT)) {
        uint32_t frozen = status & STATUS_LOCKED ? LOCK_BYTE : 0;
        uint32_t hashed = status | (next_hash(thread) << STATUS_HASH_SHIFT & ~frozen);
        if (__atomic_compare_exchange_n(status_of(object), &status, hashed, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            status = hashed;
    }
    return (int32_t)(status >> STATUS_HASH_SHIFT);
}

static MonitorQueue *queue_of(Ref object) {
    return &queues[(object_identity_hash(java_thread_current(), object) >> HASH_BITS_IN_LOCK_BYTE) %
                   QUEUE_COUNT];
}

static MonitorWaiter *next_waiter(ListNode *node, Ref object) {
    while (node && CONTAINER_OF(node, MonitorWaiter, node)->thread->blocked_on != object)
        node = node->next;
    return node ? CONTAINER_OF(node, MonitorWaiter, node) : NULL;
}

// CONTENDED is cleared even if more threads wait, so that the owners in between wake no more of them. The one
// that is woken sets it again.
static void wake_entrant(Ref object) {
    MonitorQueue *queue = queue_of(object);
    SPIN_GUARD(&queue->lock);
    __atomic_fetch_and(status_of(object), ~STATUS_CONTENDED, __ATOMIC_RELAXED);
    MonitorWaiter *waiter = next_waiter(queue->entrants.first, object);
    if (!waiter)
        return;
    list_remove(&queue->entrants, &waiter->node);
    waiter->state = AWAKE;
    thread_unpark(waiter->thread->kernel_thread); // it takes the queue's lock before it can end
}

void monitor_unlock_contended(Ref object) {
    __atomic_fetch_sub(status_of(object), STATUS_LOCKED, __ATOMIC_RELEASE); // partner: monitor_try_lock
    wake_entrant(object);
}

static void delay(unsigned count) {
    for (volatile unsigned left = count; left; left--) {
    }
}

// An owner usually leaves sooner than a thread can be parked and woken.
static bool spin_for_lock(Ref object) {
    for (unsigned round = 0; round < SPIN_ROUNDS && cpu_count() > 1; round++) {
        if (!(__atomic_load_n(status_of(object), __ATOMIC_RELAXED) & STATUS_LOCKED) &&
            monitor_try_lock(object))
            return true;
        delay(32U << round); // looking often would take the cache line from the owner, and slow it
    }
    return false;
}

static bool lock_or_enqueue(MonitorWaiter *waiter, Ref object) {
    MonitorQueue *queue = queue_of(object);
    SPIN_GUARD(&queue->lock);
    uint32_t before =
        __atomic_fetch_or(status_of(object), STATUS_LOCKED | STATUS_CONTENDED, __ATOMIC_ACQUIRE);
    if (before & STATUS_LOCKED) {
        waiter->state = AWAITING_LOCK;
        waiter->is_watching = !(before & STATUS_CONTENDED) && cpu_count() > 1;
        list_append(&queue->entrants, &waiter->node);
    } else if (!next_waiter(queue->entrants.first, object)) {
        __atomic_fetch_and(status_of(object), ~STATUS_CONTENDED, __ATOMIC_RELAXED);
    }
    return !(before & STATUS_LOCKED);
}

// If the owner was just leaving, its store wipes CONTENDED within nanoseconds; or at any later time, on a
// virtual processor. The watcher then wakes a thread in its stead. One woken in vain only queues again.
static void keep_watch(JavaThread *thread, MonitorWaiter *waiter) {
    delay(STORE_DELAY);
    for (uint64_t period = FIRST_WATCH_PERIOD; waiter->state != AWAKE;
         period = MIN(8 * period, LONGEST_WATCH_PERIOD)) {
        if (!(__atomic_load_n(status_of(thread->blocked_on), __ATOMIC_RELAXED) & STATUS_CONTENDED))
            return wake_entrant(thread->blocked_on);
        if (thread_is_isolated())
            thread_yield();
        else
            thread_park(clock_monotonic() + period);
    }
}

// The waiter may be queued already.
static void block_for_lock(JavaThread *thread, MonitorWaiter *waiter) {
    do {
        if (waiter->state != AWAKE) {
            thread->blocked_count++;
            java_thread_set_status(thread, THREAD_BLOCKED);
        }
        if (waiter->is_watching)
            keep_watch(thread, waiter);
        while (waiter->state != AWAKE)
            thread_park(DEADLINE_NEVER);
    } while (!lock_or_enqueue(waiter, thread->blocked_on));
    thread->blocked_on = 0;
    java_thread_set_status(thread, THREAD_RUNNABLE);
}

static LockRecord *find_record(const JavaThread *thread, Ref object) {
    for (LockRecord *record = thread->locks.top; record-- > thread->locks.base;)
        if (record->object == object)
            return record;
    return NULL;
}

bool monitor_is_held_by(const JavaThread *thread, Ref object) {
    lazy_roots_settle(thread);
    return find_record(thread, object);
}

bool lock_stack_grow(LockStack *locks) {
    size_t count = locks->base ? (size_t)(locks->end - locks->base) : 0;
    size_t capacity = count * 2 + 7;
    LockRecord *records = realloc(locks->base ? locks->base - 1 : NULL, (capacity + 1) * sizeof *records);
    if (!records)
        return false;
    records[0] = (LockRecord){0};
    *locks = (LockStack){records + 1, records + 1 + count, records + 1 + capacity};
    return true;
}

void lock_stack_destroy(LockStack *locks) {
    if (locks->base)
        free(locks->base - 1);
}

bool monitor_enter(JavaThread *thread, Handle object) {
    LockRecord *held = *status_of(*object) & STATUS_LOCKED ? find_record(thread, *object) : NULL;
    if (held) {
        held->recursions++;
        return true;
    }
    if (thread->locks.top == thread->locks.end && !lock_stack_grow(&thread->locks)) {
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
        return false;
    }
    if (!monitor_try_lock(*object) && !spin_for_lock(*object)) {
        thread->blocked_on = *object;
        block_for_lock(thread, &(MonitorWaiter){.thread = thread, .state = AWAKE});
    }
    *thread->locks.top++ = (LockRecord){.object = *object, .frame = thread->frame};
    return true;
}

static LockRecord *require_owner(JavaThread *thread, Ref object) {
    LockRecord *record = find_record(thread, object);
    if (!record)
        THROW(thread, IllegalMonitorStateException, "current thread is not owner");
    return record;
}

static void release(JavaThread *thread, LockRecord *record) {
    Ref object = record->object;
    memmove(record, record + 1, (size_t)(--thread->locks.top - record) * sizeof *record);
    monitor_unlock(object);
}

void monitor_exit(JavaThread *thread, Ref object) {
    LockRecord *record = require_owner(thread, object);
    if (record && record->recursions)
        record->recursions--;
    else if (record)
        release(thread, record);
}

void monitor_exit_all(JavaThread *thread) {
    while (thread->locks.top > thread->locks.base)
        release(thread, thread->locks.top - 1);
}

// Returns whether it was notified.
static bool await_notify(JavaThread *thread, MonitorWaiter *waiter, uint64_t deadline) {
    while (waiter->state == AWAITING_NOTIFY && !parking_is_interrupted(thread) &&
           !parking_has_passed(deadline))
        thread_park(deadline);
    MonitorQueue *queue = queue_of(thread->blocked_on);
    SPIN_GUARD(&queue->lock);
    if (waiter->state != AWAITING_NOTIFY)
        return true;
    list_remove(&queue->sleepers, &waiter->node);
    waiter->state = AWAKE;
    return false;
}

static void start_waiting(JavaThread *thread, MonitorWaiter *waiter, Ref object, ThreadStatus status) {
    MonitorQueue *queue = queue_of(object);
    thread->blocked_on = object;
    thread->waited_count++;
    java_thread_set_status(thread, status);
    SPIN_GUARD(&queue->lock);
    list_append(&queue->sleepers, &waiter->node);
}

void monitor_wait(JavaThread *thread, Handle object, int64_t milliseconds) {
    if (!parking_check_timeout(thread, milliseconds))
        return;
    LockRecord *record = require_owner(thread, *object);
    if (!record || parking_throw_if_interrupted(thread, NULL))
        return;
    MonitorWaiter waiter = {.thread = thread, .state = AWAITING_NOTIFY};
    start_waiting(thread, &waiter, *object, milliseconds ? THREAD_WAITING_TIMED : THREAD_WAITING);
    LockRecord saved = *record;
    release(thread, record);
    bool was_notified = await_notify(
        thread, &waiter, milliseconds ? parking_deadline(milliseconds, MILLISECOND) : DEADLINE_NEVER);
    block_for_lock(thread, &waiter);
    memmove(record + 1, record, (size_t)(thread->locks.top++ - record) * sizeof *record);
    *record = (LockRecord){*object, saved.recursions, saved.frame};
    if (!was_notified)
        parking_throw_if_interrupted(thread, NULL);
}

// A notified thread could not take the lock yet, so it is only moved to the queue for that.
void monitor_notify(JavaThread *thread, Ref object, bool all) {
    if (!require_owner(thread, object) || !(*status_of(object) >> STATUS_HASH_SHIFT))
        return; // nothing has ever waited on an object without a hash
    MonitorQueue *queue = queue_of(object);
    SPIN_GUARD(&queue->lock);
    for (MonitorWaiter *waiter = next_waiter(queue->sleepers.first, object); waiter;) {
        MonitorWaiter *next = all ? next_waiter(waiter->node.next, object) : NULL;
        list_remove(&queue->sleepers, &waiter->node);
        list_append(&queue->entrants, &waiter->node);
        java_thread_set_status(waiter->thread, THREAD_BLOCKED);
        waiter->state = AWAITING_LOCK;
        __atomic_fetch_or(status_of(object), STATUS_CONTENDED, __ATOMIC_RELAXED);
        waiter = next;
    }
}
