// JNI's invocation interface, JavaVM, and its functions for monitors.
#include "jvm/interpreter/stack_walk.h"
#include "jvm/jni/functions.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/lifecycle.h"
#include "jvm/threads/monitor.h"

bool jni_is_supported_version(jint version) {
    switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10: return true;
    default: return false;
    }
}

JVM_FUNCTION(jboolean, JVM_IsSupportedJNIVersion, jint version) {
    return jni_is_supported_version(version);
}

static jint GetVersion(UNUSED JNIEnv *env) {
    return JNI_VERSION_10;
}

static jint GetEnv(UNUSED JavaVM *machine, void **env, jint version) {
    JavaThread *thread = java_thread_current();
    jint status = !thread ? JNI_EDETACHED : jni_is_supported_version(version) ? JNI_OK : JNI_EVERSION;
    *env = status == JNI_OK ? jni_env(thread) : NULL;
    return status;
}

// A thread that a library has started becomes a Java thread, and returns to native code.
static jint attach(void **env, const JavaVMAttachArgs *arguments, bool is_daemon) {
    if (java_thread_current()) {
        *env = jni_env(java_thread_current());
        return JNI_OK;
    }
    JavaThread *thread = java_thread_create(java_thread_stack_size(0));
    if (!thread)
        return JNI_ENOMEM;
    java_thread_enter(thread);
    Handle group = arguments && arguments->group ? jni_handle(arguments->group) : NULL;
    if (!java_thread_adopt(thread, arguments ? arguments->name : NULL, group, is_daemon)) {
        java_thread_leave(thread);
        return JNI_ERR;
    }
    java_thread_enter_native(thread);
    *env = jni_env(thread);
    return JNI_OK;
}

static jint AttachCurrentThread(UNUSED JavaVM *machine, void **env, void *arguments) {
    return attach(env, arguments, false);
}

static jint AttachCurrentThreadAsDaemon(UNUSED JavaVM *machine, void **env, void *arguments) {
    return attach(env, arguments, true);
}

// Only a thread with no Java frames can leave.
static jint DetachCurrentThread(UNUSED JavaVM *machine) {
    JavaThread *thread = java_thread_current();
    if (!thread)
        return JNI_OK;
    java_thread_leave_native(thread);
    StackWalk walk = stack_walk_start(thread);
    if (stack_walk_next(&walk)) {
        java_thread_enter_native(thread);
        return JNI_ERR;
    }
    java_thread_finish(thread);
    java_thread_leave(thread);
    return JNI_OK;
}

// The JVM ends when its main thread says so, never at a library's wish.
static jint DestroyJavaVM(UNUSED JavaVM *machine) {
    return JNI_ERR;
}

static JavaVM the_machine = &(const struct JNIInvokeInterface_){
    .DestroyJavaVM = DestroyJavaVM,
    .AttachCurrentThread = AttachCurrentThread,
    .DetachCurrentThread = DetachCurrentThread,
    .GetEnv = GetEnv,
    .AttachCurrentThreadAsDaemon = AttachCurrentThreadAsDaemon,
};

static jint GetJavaVM(UNUSED JNIEnv *env, JavaVM **machine) {
    *machine = &the_machine;
    return JNI_OK;
}

JVM_FUNCTION(jint, JNI_GetCreatedJavaVMs, JavaVM **machines, jsize capacity, jsize *count) {
    if (capacity > 0)
        *machines = &the_machine;
    if (count)
        *count = 1;
    return JNI_OK;
}

static bool check_monitor(JavaThread *thread, jobject object) {
    if (jni_ref(object))
        return true;
    THROW(thread, NullPointerException, NULL);
    return false;
}

static jint MonitorEnter(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    return check_monitor(thread, object) && monitor_enter(thread, jni_handle(object)) ? JNI_OK : JNI_ERR;
}

// It may be called with an exception pending.
static jint MonitorExit(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    if (!check_monitor(thread, object))
        return JNI_ERR;
    bool is_owner = monitor_is_held_by(thread, jni_ref(object));
    monitor_exit(thread, jni_ref(object));
    return is_owner ? JNI_OK : JNI_ERR;
}

void jni_install_machine(JniTable *table) {
    INSTALL(GetVersion);
    INSTALL(GetJavaVM);
    INSTALL(MonitorEnter);
    INSTALL(MonitorExit);
}
