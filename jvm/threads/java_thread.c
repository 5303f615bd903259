// A thread's record in the JVM: making it, listing it and ending it.
#include "jvm/interpreter/stack_walk.h"
#include "jvm/jni/native.h"
#include "jvm/linker/well_known.h"
#include "jvm/options/options.h"
#include "jvm/threads/handles.h"
#include "jvm/threads/java_stack.h"
#include "jvm/threads/lazy_roots.h"
#include "kernel/clock.h"

#include <stdlib.h>

JavaThread *java_threads;
SpinLock java_threads_lock;
ThreadCounts java_thread_counts;
bool java_threads_time_waits;

size_t java_thread_stack_size(size_t wanted) {
    size_t size = wanted ? wanted : options.thread_stack_size ? options.thread_stack_size * KIB : MIB;
    return MIN(MAX(size, SMALLEST_STACK), 16 * GIB);
}

static void free_record(JavaThread *thread) {
    locals_destroy(&thread->jni_locals);
    handles_destroy(thread);
    lock_stack_destroy(&thread->locks);
    free(thread);
}

JavaThread *java_thread_create(size_t stack_size) {
    static uint32_t hash_seed;
    JavaThread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    if (!handles_create(thread) || !lock_stack_grow(&thread->locks) ||
        java_stack_create(thread, stack_size)) {
        free_record(thread);
        return NULL;
    }
    thread->jni_functions = jni_function_table;
    thread->hash_state = __atomic_add_fetch(&hash_seed, 0x9e3779b9, __ATOMIC_RELAXED) | 1;
    SPIN_GUARD(&java_threads_lock);
    lazy_roots_note_listed(thread);
    thread->next = java_threads;
    if (java_threads)
        java_threads->previous = thread;
    return java_threads = thread;
}

void java_thread_destroy(JavaThread *thread) {
    spin_lock(&java_threads_lock);
    lazy_roots_note_unlisted(thread);
    java_thread_counts.bytes_of_ended += thread->allocated_bytes;
    *(thread->previous ? &thread->previous->next : &java_threads) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    spin_unlock(&java_threads_lock);
    java_stack_destroy(thread);
    free_record(thread);
}

void java_thread_enter(JavaThread *thread) {
    Thread *self = thread_current();
    thread_defer_preemption(self);
    thread->kernel_thread = self;
    self->guest = thread;
    lazy_roots_settle(thread);
    self->poll_floor = &thread->native_stack_limit;
    self->poll_word = &thread->stack_limit;
    thread->native_stack_limit = UINTPTR_MAX;
    thread->stack_limit = 0; // the first poll looks for a request that came before this
}

void java_thread_leave(JavaThread *thread) {
    Thread *self = thread->kernel_thread;
    self->poll_word = NULL;
    self->guest = NULL;
    java_thread_destroy(thread);
    thread_allow_preemption(self);
}

JavaThread *java_thread_of(Ref thread_object) {
    return KNOWN_FIELD(JavaThread *volatile, thread_object, Thread, eetop);
}

WaitingTimes java_thread_waiting_times(const JavaThread *thread) {
    WaitingTimes times = thread->waits;
    times.since = clock_monotonic();
    if (thread->waits.since && thread->status > THREAD_RUNNABLE)
        *(thread->status == THREAD_BLOCKED ? &times.blocked : &times.waited) +=
            times.since - thread->waits.since;
    return times;
}

void java_thread_set_status(JavaThread *thread, ThreadStatus status) {
    if (UNLIKELY(java_threads_time_waits))
        thread->waits = java_thread_waiting_times(thread);
    thread->status = status;
    if (thread->object)
        KNOWN_FIELD(volatile int32_t, thread->object, Thread, threadStatus) = (int32_t)status;
}

void java_thread_visit_shared_roots(JavaThread *thread, RootVisitor *visitor) {
    visitor->reference(visitor, &thread->object);
    visitor->reference(visitor, &thread->blocked_on);
}

void java_thread_visit_roots(JavaThread *thread, RootVisitor *visitor) {
    lazy_roots_settle(thread);
    java_thread_visit_roots_as_they_are(thread, visitor);
}

void java_thread_visit_roots_as_they_are(JavaThread *thread, RootVisitor *visitor) {
    visitor->reference(visitor, &thread->exception);
    java_thread_visit_shared_roots(thread, visitor);
    visitor->reference(visitor, &thread->stop_request);
    for (LockRecord *record = thread->locks.base; record < thread->locks.top; record++)
        visitor->reference(visitor, &record->object);
    handles_visit(thread, visitor);
    locals_visit(&thread->jni_locals, visitor);
    stack_visit_roots(thread, visitor);
}
