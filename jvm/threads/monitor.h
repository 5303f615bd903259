// Java's monitors. Functions that take a handle can collect.
//
// A monitor is two bits of its object's header and nothing else. LOCKED says that some thread owns it, and
// only that thread's lock stack says which. CONTENDED tells the owner to wake a thread when it leaves.
// Threads that wait are queued in a table keyed by identity hash, so the collector has nothing to know.
//
// Leaving is a plain store to the byte that has the two bits, which nearly halves the cost of a lock. So no
// other bit of that byte changes while LOCKED is set, but for CONTENDED; and whoever sets that under another
// owner must keep watch, in case the store has wiped it.
#pragma once

#include "jvm/heap/object.h"
#include "jvm/threads/handles.h"

// Returns false, with OutOfMemoryError pending, if the lock could not be recorded.
bool monitor_enter(JavaThread *thread, Handle object);
// These throw IllegalMonitorStateException if the thread is not the owner.
void monitor_exit(JavaThread *thread, Ref object);
void monitor_wait(JavaThread *thread, Handle object, int64_t milliseconds);
void monitor_notify(JavaThread *thread, Ref object, bool all);
bool monitor_is_held_by(const JavaThread *thread, Ref object);
// For a thread that ends.
void monitor_exit_all(JavaThread *thread);

// Object.hashCode. Never collects.
int32_t object_identity_hash(JavaThread *thread, Ref object);

void monitor_unlock_contended(Ref object);

static inline bool monitor_try_lock(Ref object) {
    return !(__atomic_fetch_or(&ref_object(object)->status, STATUS_LOCKED, __ATOMIC_ACQUIRE) & STATUS_LOCKED);
}

static inline void monitor_unlock(Ref object) {
    uint8_t *bits = (uint8_t *)&ref_object(object)->status, before = __atomic_load_n(bits, __ATOMIC_RELAXED);
    if (UNLIKELY(before & STATUS_CONTENDED))
        monitor_unlock_contended(object);
    else
        __atomic_store_n(bits, before - STATUS_LOCKED, __ATOMIC_RELEASE); // partner: monitor_try_lock
}

// The cases that need no search and no wait. They never collect, and change nothing if they return false.

static inline bool monitor_enter_quickly(JavaThread *thread, Ref object, const Value *frame) {
    LockRecord *record = thread->locks.top;
    if (record[-1].object == object) {
        record[-1].recursions++;
        return true;
    }
    if (UNLIKELY(record == thread->locks.end || !monitor_try_lock(object)))
        return false;
    *record = (LockRecord){.object = object, .frame = frame};
    thread->locks.top = record + 1;
    return true;
}

static inline bool monitor_exit_quickly(JavaThread *thread, Ref object) {
    LockRecord *record = thread->locks.top - 1;
    if (UNLIKELY(record->object != object))
        return false;
    if (record->recursions) {
        record->recursions--;
    } else {
        thread->locks.top = record;
        monitor_unlock(object);
    }
    return true;
}
