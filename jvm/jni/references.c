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
    return jni_ref(object) ? (jobject)root_add(&roots_strong, jni_ref(object)) : NULL;
}

static jweak NewWeakGlobalRef(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    if (!jni_ref(object))
        return NULL;
    Ref *slot = root_add(&roots_weak, jni_ref(object));
    if (!slot)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return (jweak)slot;
}

static void delete_root(JNIEnv *env, RootTable *roots, jobject object) {
    ENTER_JVM(env);
    if (object)
        root_remove(roots, (Ref *)object);
}

static void DeleteGlobalRef(JNIEnv *env, jobject object) {
    delete_root(env, &roots_strong, object);
}

static void DeleteWeakGlobalRef(JNIEnv *env, jweak object) {
    delete_root(env, &roots_weak, object);
}

static jboolean IsSameObject(JNIEnv *env, jobject first, jobject second) {
    ENTER_JVM(env);
    return jni_ref(first) == jni_ref(second);
}

static jobjectRefType GetObjectRefType(JNIEnv *env, jobject object) {
    ENTER_JVM(env);
    if (!object)
        return JNIInvalidRefType;
    if (root_table_contains(&roots_strong, (Handle)object))
        return JNIGlobalRefType;
    return root_table_contains(&roots_weak, (Handle)object) ? JNIWeakGlobalRefType : JNILocalRefType;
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
    INSTALL(DeleteWeakGlobalRef);
    INSTALL(IsSameObject);
    INSTALL(GetObjectRefType);
}
