#include <jni.h>

void defined_nowhere(void);

JNIEXPORT void JNICALL Java_MissingImport_call(__attribute__((unused)) JNIEnv *env,
                                               __attribute__((unused)) jclass owner) {
    defined_nowhere();
}
