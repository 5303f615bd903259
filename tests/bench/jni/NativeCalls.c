#include <jni.h>

#define UNUSED __attribute__((unused))
#define NATIVE(type, name, ...) \
    JNIEXPORT type Java_NativeCalls_##name(UNUSED JNIEnv *env, UNUSED jobject self, __VA_ARGS__)

static jfieldID value_field;
static jmethodID increment_method;

NATIVE(void, prepare, jclass class) {
    value_field = (*env)->GetFieldID(env, class, "value", "I");
    increment_method = (*env)->GetMethodID(env, class, "increment", "(I)I");
}

NATIVE(jint, add, jint first, jint second) {
    return first + second;
}

NATIVE(jint, mix, jobject object, jlong a, jdouble b, jint c, jfloat d, jint e, jint f, jint g) {
    return (object != NULL) + (jint)a + (jint)b + c + (jint)d + e + f + g;
}

NATIVE(jint, swapField, jint value) {
    jint previous = (*env)->GetIntField(env, self, value_field);
    (*env)->SetIntField(env, self, value_field, value);
    return previous;
}

NATIVE(jint, callBack, jint value) {
    return (*env)->CallIntMethod(env, self, increment_method, value);
}

NATIVE(jint, lastElement, jintArray array) {
    jint region[16];
    (*env)->GetIntArrayRegion(env, array, 0, (*env)->GetArrayLength(env, array), region);
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL), first = elements[0];
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, JNI_ABORT);
    return first + region[15];
}

NATIVE(jstring, copy, jstring string) {
    const char *text = (*env)->GetStringUTFChars(env, string, NULL);
    jstring copy = (*env)->NewStringUTF(env, text);
    (*env)->ReleaseStringUTFChars(env, string, text);
    return copy;
}

NATIVE(jint, reference, jobject object) {
    jobject global = (*env)->NewGlobalRef(env, object), local = (*env)->NewLocalRef(env, global);
    jint is_same = (*env)->IsSameObject(env, local, object);
    (*env)->DeleteLocalRef(env, local);
    (*env)->DeleteGlobalRef(env, global);
    return is_same;
}
