// JNI's functions for exceptions.
#include "jvm/jni/functions.h"
#include "jvm/linker/members.h"
#include "jvm/linker/well_known.h"
#include "jvm/runtime/strings.h"
#include "kernel/system.h"

#include <stdlib.h>

static jint Throw(JNIEnv *env, jthrowable throwable) {
    ENTER_JVM(env);
    thread->exception = jni_ref(throwable);
    return JNI_OK;
}

// As on HotSpot, it succeeds if it leaves any exception pending.
static jint ThrowNew(JNIEnv *env, jclass class, const char *message) {
    ENTER_JVM(env);
    thread->exception = 0;
    jmethodID constructor =
        (*env)->GetMethodID(env, class, "<init>", message ? "(Ljava/lang/String;)V" : "()V");
    Handle text = handle_new(thread, constructor ? string_from_utf8(thread, message) : 0);
    if (thread->exception)
        return JNI_OK;
    jobject throwable = (*env)->NewObject(env, class, constructor, text);
    if (throwable)
        thread->exception = jni_ref(throwable);
    locals_delete(&thread->jni_locals, (Handle)throwable);
    return JNI_OK;
}

static jthrowable ExceptionOccurred(JNIEnv *env) {
    ENTER_JVM(env);
    return jni_local(thread, thread->exception);
}

// A collection may change the reference, but never to or from null.
static jboolean ExceptionCheck(JNIEnv *env) {
    return __atomic_load_n(&jni_thread(env)->exception, __ATOMIC_RELAXED) != 0;
}

static void ExceptionClear(JNIEnv *env) {
    ENTER_JVM(env);
    thread->exception = 0;
}

static void ExceptionDescribe(JNIEnv *env) {
    ENTER_JVM(env);
    Handle exception = handle_new(thread, exception_take(thread));
    char *name = *exception ? string_to_utf8(thread, GET_REF(thread->object, Thread, name)) : NULL;
    if (name) {
        system_print(2, "Exception in thread \"%s\" ", name);
        free(name);
        Method *print = class_select_method(ref_class(*exception), LOADED_METHOD(Throwable, printStackTrace));
        CALL(thread, print, value_ref(*exception));
    }
    thread->exception = 0;
}

static void FatalError(UNUSED JNIEnv *env, const char *message) {
    system_print(1, "FATAL ERROR in native method: %s\n", message);
    system_exit(EXIT_STATUS_PANIC);
}

void jni_install_exceptions(JniTable *table) {
    INSTALL(Throw);
    INSTALL(ThrowNew);
    INSTALL(ExceptionOccurred);
    INSTALL(ExceptionCheck);
    INSTALL(ExceptionClear);
    INSTALL(ExceptionDescribe);
    INSTALL(FatalError);
}
