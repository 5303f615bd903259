// Java threads.
//
// A thread is *in the JVM* (preemption deferred; it may touch the heap) or *in native code* (it may not).
// In the JVM it gives way, and so lets a collection happen, only at a safepoint: a poll, an allocation, a
// Java call, or anything that blocks, Mutex included. All JVM code runs in the JVM unless it says otherwise.
#pragma once

#include "jvm/heap/roots.h"
#include "jvm/jni/locals.h"

// java.lang.Thread.threadStatus, in JVMTI's encoding.
typedef enum {
    THREAD_NEW = 0,
    THREAD_TERMINATED = 0x2,
    THREAD_RUNNABLE = 0x5,
    THREAD_SLEEPING = 0xe1,
    THREAD_WAITING = 0x191,
    THREAD_WAITING_TIMED = 0x1a1,
    THREAD_PARKED = 0x291,
    THREAD_PARKED_TIMED = 0x2a1,
    THREAD_BLOCKED = 0x401,
} ThreadStatus;

typedef struct {
    Ref object;
    uint32_t recursions; // entries beyond the first
    const Value *frame;  // that took it
} LockRecord;

// The monitors that a thread holds, innermost last. A record of null lies below `base`.
typedef struct {
    LockRecord *base, *top, *end;
} LockStack;

// False when memory has run out.
bool lock_stack_grow(LockStack *locks);
void lock_stack_destroy(LockStack *locks);

// Nanoseconds, counted only while java_threads_time_waits is set.
typedef struct {
    uint64_t blocked, waited;
    uint64_t since; // the last change of status; zero if that was not timed
} WaitingTimes;

enum { COMPILED_ARGUMENT_LIMIT = 32 };

struct JavaThread {
    const void *jni_functions; // first, so that a JNIEnv* is the thread
    // Frames may start below this. An interrupt clears it, so the overflow check is the safepoint poll too.
    volatile uintptr_t stack_limit;
    Value *frame; // the newest frame, and its instruction; valid outside the interpreter
    const struct Instruction *pc;
    // The same for compiled code, whose frames are on the native stack: an interrupt sets this to the
    // maximum.
    volatile uintptr_t native_stack_limit;
    uintptr_t *compiled_top; // the return address of the newest call out of compiled code
    Ref exception;           // pending, or null
    Ref object;              // the java.lang.Thread
    Ref blocked_on;          // the monitor that it is entering or waiting on
    Ref stop_request;        // what Thread.stop has told it to throw, or null
    ThreadStatus status;
    LockStack locks;
    Ref *handle_top, *handle_end;
    struct HandleChunk *handle_chunk;
    Locals jni_locals;
    unsigned critical_depth;
    Thread *kernel_thread;
    uint32_t hash_state;
    uint32_t visited_round; // see lazy_roots.h
    bool is_daemon;
    bool park_permit;
    bool is_suspended;
    volatile bool has_touched_lost_page;      // and is yet to throw for it; see control.h
    uint64_t allocated_bytes, reported_bytes; // the second is what the thread was last told
    uint64_t blocked_count, waited_count;
    WaitingTimes waits;
    JavaThread *next, *previous;
    Value *stack_base, *stack_committed, *stack_end;
    void (*body)(JavaThread *thread);
    Value arguments[COMPILED_ARGUMENT_LIMIT]; // on their way to or from compiled code; not roots
    bool is_checking_package; // asking the security manager, whose own classes are then not checked
};

static inline JavaThread *java_thread_current(void) {
    return thread_current()->guest;
}

// A safepoint.
static inline void java_thread_enter_native(JavaThread *thread) {
    thread_allow_preemption(thread->kernel_thread);
}

static inline void java_thread_leave_native(JavaThread *thread) {
    thread_defer_preemption(thread->kernel_thread);
}

// A safepoint, for long loops in C.
static inline void java_thread_poll(JavaThread *thread) {
    if (UNLIKELY(thread->kernel_thread->preemption_requested))
        thread_preemption_point();
}

// What a Java stack gets when `wanted` bytes, or zero for -Xss, are asked for.
size_t java_thread_stack_size(size_t wanted);
// A listed record with no java.lang.Thread yet; see lifecycle.h. NULL when memory has run out.
JavaThread *java_thread_create(size_t stack_size);
// For a record that no kernel thread has entered.
void java_thread_destroy(JavaThread *thread);
// The calling kernel thread becomes `thread`, in the JVM. When it leaves, the record is destroyed.
void java_thread_enter(JavaThread *thread);
void java_thread_leave(JavaThread *thread);

// NULL unless it is alive. The record is good only under java_threads_lock or in a stopped world.
JavaThread *java_thread_of(Ref thread_object);
void java_thread_set_status(JavaThread *thread, ThreadStatus status);

// All records, linked by `next`; a few have no `object`. To be read in a stopped world or under
// java_threads_lock.
extern JavaThread *java_threads;
extern SpinLock java_threads_lock;
typedef struct {
    uint64_t started, live, daemons, peak;
    uint64_t bytes_of_ended; // allocated by threads that have left the list
} ThreadCounts;
extern ThreadCounts java_thread_counts;
extern bool java_threads_time_waits;
// With the wait that is under way.
WaitingTimes java_thread_waiting_times(const JavaThread *thread);

// In a stopped world; workers may visit different threads at once.
void java_thread_visit_roots(JavaThread *thread, RootVisitor *visitor);
// Only those that other threads read while the world runs.
void java_thread_visit_shared_roots(JavaThread *thread, RootVisitor *visitor);
// For lazy_roots.c, which the first waits for.
void java_thread_visit_roots_as_they_are(JavaThread *thread, RootVisitor *visitor);
