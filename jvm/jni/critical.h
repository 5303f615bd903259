// JNI's critical sections, in which native code holds the address of an array's elements.
//
// The thread stays in the JVM throughout, so the world can stop only if it blocks there, in a write or a
// sleep. A collection then has to wait for it.
#pragma once

#include "jvm/threads/java_thread.h"

// The threads that are in one. Exact in a stopped world.
extern unsigned jni_critical_threads;

// These two are called in native code, and nest.
static inline void jni_critical_enter(JavaThread *thread) {
    if (thread->critical_depth++ > 0)
        return;
    java_thread_leave_native(thread);
    __atomic_add_fetch(&jni_critical_threads, 1, __ATOMIC_RELAXED);
}

static inline void jni_critical_leave(JavaThread *thread) {
    if (thread->critical_depth == 0 || --thread->critical_depth > 0)
        return;
    __atomic_sub_fetch(&jni_critical_threads, 1, __ATOMIC_RELAXED);
    java_thread_enter_native(thread);
}

// A thread that collects from within its own section has broken JNI's rules, and cannot wait for itself.
static inline bool jni_critical_forbids_collection(const JavaThread *collector) {
    return __atomic_load_n(&jni_critical_threads, __ATOMIC_RELAXED) > 0 && collector->critical_depth == 0;
}
