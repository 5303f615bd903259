#include <jni.h>
#include <pthread.h>
#include <stdlib.h>

#define UNUSED __attribute__((unused))
#define NATIVE(name, ...) JNIEXPORT jlong Java_Natives_##name(JNIEnv *env, UNUSED jclass self, __VA_ARGS__)

NATIVE(lookUp, jint count) {
    jlong found = 0;
    for (jint i = 0; i < count; i++) {
        jclass list = (*env)->FindClass(env, "java/util/ArrayList");
        found += (*env)->GetMethodID(env, list, "size", "()I") && (*env)->GetFieldID(env, list, "size", "I");
        (*env)->DeleteLocalRef(env, list);
    }
    return found;
}

NATIVE(build, jint count) {
    jclass list_class = (*env)->FindClass(env, "java/util/ArrayList");
    jmethodID create = (*env)->GetMethodID(env, list_class, "<init>", "()V");
    jmethodID add = (*env)->GetMethodID(env, list_class, "add", "(Ljava/lang/Object;)Z");
    jlong added = 0;
    for (jint i = 0; i < count && (*env)->PushLocalFrame(env, 2) == JNI_OK; i++) {
        jobject list = (*env)->NewObject(env, list_class, create);
        added += (*env)->CallBooleanMethod(env, list, add, (*env)->NewStringUTF(env, "an element"));
        (*env)->PopLocalFrame(env, NULL);
    }
    return added;
}

NATIVE(hold, jint count) {
    jobject *held = calloc(count, sizeof(jobject));
    jlong length = 0;
    for (jint i = 0; held && i < count; i++) {
        jobject array = (*env)->NewIntArray(env, 1);
        held[i] = (*env)->NewGlobalRef(env, array);
        (*env)->DeleteLocalRef(env, array);
    }
    for (jint i = 0; held && i < count; i++) {
        length += (*env)->GetArrayLength(env, held[i]);
        (*env)->DeleteGlobalRef(env, held[i]);
    }
    free(held);
    return length;
}

NATIVE(increment, jintArray array) {
    jint *elements = (*env)->GetIntArrayElements(env, array, NULL), first = ++elements[0];
    (*env)->ReleaseIntArrayElements(env, array, elements, 0);
    return first;
}

NATIVE(first, jobject buffer) {
    return *(char *)(*env)->GetDirectBufferAddress(env, buffer) +
           (*env)->GetDirectBufferCapacity(env, buffer);
}

NATIVE(fail, jclass exception) {
    return (*env)->ThrowNew(env, exception, "from C");
}

static void *attach_and_detach(void *argument) {
    JavaVM *machine = argument;
    void *env;
    if ((*machine)->AttachCurrentThread(machine, &env, NULL) != JNI_OK)
        return NULL;
    (*machine)->DetachCurrentThread(machine);
    return machine;
}

NATIVE(attach, jint count) {
    JavaVM *machine;
    (*env)->GetJavaVM(env, &machine);
    jlong attached = 0;
    for (jint i = 0; i < count; i++) {
        pthread_t thread;
        void *result = NULL;
        if (pthread_create(&thread, NULL, attach_and_detach, machine) == 0)
            pthread_join(thread, &result);
        attached += result != NULL;
    }
    return attached;
}
