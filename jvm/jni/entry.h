// Functions that native code calls: libjvm.so's exports and the JNI functions.
//
//     JVM_FUNCTION(jobject, JVM_Example, JNIEnv *env, jobject object) {
//         ENTER_JVM(env);
//         return jni_local(thread, allocate_clone(thread, jni_handle(object)));
//     }
//
// A function that touches neither the heap nor the JVM's locks may stay in native code.
#pragma once

#include "jvm/heap/barrier.h"
#include "jvm/jni/locals.h"
#include "jvm/threads/handles.h"

#include <jni.h>

typedef struct {
    const char *name;
    void *function;
} JvmExport;

// Defines a function and exports it from libjvm.so. The linker gathers the records. The section holds
// pointers to them because ASan pads larger globals.
#define JVM_FUNCTION(result_type, name, ...)                                              \
    result_type name(__VA_ARGS__);                                                        \
    __attribute__((used, section("jvm_exports"))) static const JvmExport *export_##name = \
        &(const JvmExport){#name, (void *)name};                                          \
    result_type name(__VA_ARGS__)

static inline JavaThread *jni_thread(JNIEnv *env) {
    return (JavaThread *)env;
}

static inline JNIEnv *jni_env(JavaThread *thread) {
    return (JNIEnv *)thread;
}

static inline HandleMark jni_enter(JavaThread *thread) {
    java_thread_leave_native(thread);
    return handles_mark(thread);
}

static inline void jni_leave(const HandleMark *mark) {
    handles_release(mark);
    java_thread_enter_native(mark->thread);
}

// Declares `thread`, and puts it in the JVM, inside a handle scope, until the end of the C block.
// Without an `env`, pass jni_env(java_thread_current()).
#define ENTER_JVM(env)                    \
    JavaThread *thread = jni_thread(env); \
    HandleMark jvm_entry __attribute__((cleanup(jni_leave), unused)) = jni_enter(thread)

// A weak reference is the address of its root plus this, because reading it takes a barrier.
enum { JNI_WEAK_TAG = 1 };

static inline bool jni_is_weak(jobject object) {
    return (uintptr_t)object & JNI_WEAK_TAG;
}

static inline Ref *jni_weak_root(jweak object) {
    return (Ref *)((char *)object - JNI_WEAK_TAG);
}

// What a local, global or weak reference refers to. `object` may be NULL.
static inline Ref jni_ref(jobject object) {
    if (UNLIKELY(jni_is_weak(object)))
        return barrier_load_weak(jni_weak_root(object), STRENGTH_PHANTOM, true);
    return object ? *(Handle)object : 0;
}

// Never NULL.
static inline Handle jni_handle(jobject object) {
    static const Ref null_root;
    if (UNLIKELY(jni_is_weak(object)))
        return handle_new(java_thread_current(), jni_ref(object));
    return object ? (Handle)object : &null_root;
}

// A local reference, or NULL for null. It outlives handle scopes, until the native method returns.
// Never collects.
static inline jobject jni_local(JavaThread *thread, Ref ref) {
    return ref ? (jobject)locals_add(&thread->jni_locals, ref) : NULL;
}

// The class whose mirror `mirror` is.
Class *jni_class(jclass mirror);

// NULL for NULL.
static inline jclass jni_local_mirror(JavaThread *thread, const Class *class) {
    return class ? jni_local(thread, *class->mirror) : NULL;
}

// A direct ByteBuffer over memory that the caller owns. Can collect.
Ref jni_new_direct_buffer(JavaThread *thread, void *address, int32_t capacity);
