// JNI's local, global and weak references.
#include "jvm/jni/functions.h"
#include "jvm/runtime/exceptions.h"

enum { LOCAL_CAPACITY_LIMIT = 65536 }; // HotSpot's; more references than that work all the same

static jint EnsureLocalCapacity(UNUSED JNIEnv *env, jint capacity) {
    return capacity >= 0 && capacity <= LOCAL_CAPACITY_LIMIT ? JNI_OK : JNI_ERR;
}

static jint PushLocalFrame(JNIEnv *env, jint capacity) {
    if (EnsureLocalCapacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    ENTER_JVM(env);
    if (locals_push_frame(&thread->jni_locals))
        return JNI_OK;
    throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return JNI_ENOMEM;
}

static jobject PopLocalFrame(JNIEnv *env, jobject result) {
    ENTER_JVM(env);
    Ref kept = jni_ref(result);
    locals_pop_frame(&thread->jni_locals);
    return jni_local(thread, kept);
}

static jobject NewLocalRef(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    return jni_local(thread, jni_ref(object));
}

static void DeleteLocalRef(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    locals_delete(&thread->jni_locals, (Handle)object);
}

static jobject NewGlobalRef(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    Ref ref = jni_ref(object);
    return ref ? (jobject)root_add(&roots_strong, ref) : NULL;
}

static jweak NewWeakGlobalRef(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    Ref ref = jni_ref(object);
    if (!ref)
        return NULL;
    Ref *slot = root_add(&roots_weak, ref);
    if (!slot)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return slot ? (jweak)((char *)slot + JNI_WEAK_TAG) : NULL;
}

// Serves DeleteWeakGlobalRef too.
static void DeleteGlobalRef(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    if (jni_is_weak(object))
        root_remove(&roots_weak, jni_weak_root(object));
    else if (object)
        root_remove(&roots_strong, (Ref *)object);
}

// Asking whether a weak reference has been cleared must not keep its object alive.
static Ref identity_of(jobject object) {
    return jni_is_weak(object) ? barrier_load_weak(jni_weak_root(object), STRENGTH_PHANTOM, false)
                               : jni_ref(object);
}

static jboolean IsSameObject(JNIEnv *env, jobject first, jobject second) {
    ENTER_JVM(env);
    return identity_of(first) == identity_of(second);
}

static jobjectRefType GetObjectRefType(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    if (!object)
        return JNIInvalidRefType;
    if (jni_is_weak(object))
        return JNIWeakGlobalRefType;
    return root_table_contains(&roots_strong, (Handle)object) ? JNIGlobalRefType : JNILocalRefType;
}

void jni_install_references(JniTable *table) {
    INSTALL(EnsureLocalCapacity);
    INSTALL(PushLocalFrame);
    INSTALL(PopLocalFrame);
    INSTALL(NewLocalRef);
    INSTALL(DeleteLocalRef);
    INSTALL(NewGlobalRef);
    INSTALL(NewWeakGlobalRef);
    INSTALL(DeleteGlobalRef);
    table->DeleteWeakGlobalRef = DeleteGlobalRef;
    INSTALL(IsSameObject);
    INSTALL(GetObjectRefType);
}
