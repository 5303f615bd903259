#include <jni.h>

JNIEXPORT jlong JNICALL Java_NativeRoots_hold(JNIEnv *env, jclass class, jobject object, jboolean is_weak) {
    (void)class;
    return (jlong)(is_weak ? (*env)->NewWeakGlobalRef(env, object) : (*env)->NewGlobalRef(env, object));
}

JNIEXPORT jobject JNICALL Java_NativeRoots_take(JNIEnv *env, jclass class, jlong held) {
    (void)class;
    jobject object = (*env)->NewLocalRef(env, (jobject)held);
    if ((*env)->GetObjectRefType(env, (jobject)held) == JNIWeakGlobalRefType)
        (*env)->DeleteWeakGlobalRef(env, (jobject)held);
    else
        (*env)->DeleteGlobalRef(env, (jobject)held);
    return object;
}

JNIEXPORT void JNICALL Java_NativeRoots_countCritically(JNIEnv *env, jclass class, jintArray counter) {
    (void)class;
    volatile jint *elements = (*env)->GetPrimitiveArrayCritical(env, counter, NULL);
    for (int i = 0; i < 100; i++)
        elements[1]++;
    (*env)->ReleasePrimitiveArrayCritical(env, counter, (void *)elements, 0);
}
