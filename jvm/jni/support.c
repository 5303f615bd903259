// The small services that the JDK's libraries take from libjvm.so. None of them enters the JVM.
#include "jvm/jni/entry.h"
#include "kernel/libc/libc.h"

#include <stdio.h>
#include <stdlib.h>

// Unlike vsnprintf, it returns -1 if the text does not fit.
JVM_FUNCTION(int, jio_vsnprintf, char *buffer, size_t size, const char *format, va_list arguments) {
    if ((intptr_t)size <= 0)
        return -1;
    int length = vsnprintf(buffer, size, format, arguments);
    return (size_t)length < size ? length : -1;
}

JVM_FUNCTION(int, jio_snprintf, char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

// The stream belongs to the C library that libraries are bound to.
JVM_FUNCTION(int, jio_vfprintf, void *stream, const char *format, va_list arguments) {
    int (*print)(void *, const char *, va_list) = libc_symbol("vfprintf");
    return print(stream, format, arguments);
}

JVM_FUNCTION(int, jio_fprintf, void *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}

JVM_FUNCTION(char *, JVM_NativePath, char *path) {
    return path;
}

JVM_FUNCTION(Mutex *, JVM_RawMonitorCreate, void) {
    return calloc(1, sizeof(Mutex));
}

JVM_FUNCTION(void, JVM_RawMonitorDestroy, Mutex *mutex) {
    free(mutex);
}

JVM_FUNCTION(jint, JVM_RawMonitorEnter, Mutex *mutex) {
    mutex_lock(mutex);
    return JNI_OK;
}

JVM_FUNCTION(void, JVM_RawMonitorExit, Mutex *mutex) {
    mutex_unlock(mutex);
}
