// The native half of Plugin.java.
#include <jni.h>
#include <pthread.h>
#include <stdlib.h>

#define NATIVE(name, ...)                                                  \
    JNIEXPORT void Java_Plugin_##name(__attribute__((unused)) JNIEnv *env, \
                                      __attribute__((unused)) jclass plugin, __VA_ARGS__)

enum { STRIDE = 251 };

typedef struct {
    JavaVM *machine;
    jobject source; // a global reference
    unsigned char *bytes;
    jlong size;
} Task;

static void *run_task(void *argument) {
    const Task *task = argument;
    JNIEnv *env;
    if ((*task->machine)->AttachCurrentThread(task->machine, (void **)&env, NULL) != JNI_OK)
        return NULL;
    jmethodID apply =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task->source), "applyAsInt", "(I)I");
    for (jint i = 0; i < task->size && !(*env)->ExceptionCheck(env); i += STRIDE)
        task->bytes[i] = (unsigned char)(*env)->CallIntMethod(env, task->source, apply, i);
    (*task->machine)->DetachCurrentThread(task->machine);
    return NULL;
}

// On a thread of the library's own. Any failure shows in the buffer's checksum.
NATIVE(fill, jobject buffer, jobject source) {
    Task task = {.source = (*env)->NewGlobalRef(env, source),
                 .bytes = (*env)->GetDirectBufferAddress(env, buffer),
                 .size = (*env)->GetDirectBufferCapacity(env, buffer)};
    (*env)->GetJavaVM(env, &task.machine);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_task, &task) == 0)
        pthread_join(thread, NULL);
    (*env)->DeleteGlobalRef(env, task.source);
}

// Volatile, or the compiler would leave the allocation out.
static void *volatile last_lost;

NATIVE(lose, jlong size) {
    if (size > 0)
        last_lost = malloc((size_t)size);
}
