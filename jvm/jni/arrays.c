// JNI's functions for arrays and direct buffers.
#include "jvm/linker/arrays.h"
#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/jni/critical.h"
#include "jvm/jni/functions.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"
#include "jvm/runtime/native_memory.h"

#include <string.h>

enum { BYTES_BETWEEN_POLLS = 64 * KIB };

typedef enum { TO_NATIVE, TO_JAVA } Direction;

unsigned jni_critical_threads;

static jsize GetArrayLength(JNIEnv *env, jarray array) {
    ENTER_JVM(env);
    return array_length(jni_ref(array));
}

static jobjectArray NewObjectArray(JNIEnv *env, jsize length, jclass component, jobject element) {
    ENTER_JVM(env);
    Class *class = class_array_of(thread, jni_class(component));
    if (!class || !class_initialize(thread, class_element(class)))
        return NULL;
    jobjectArray array = jni_local(thread, allocate_array(thread, class, length));
    for (jsize i = 0; array && element && i < length; i++) {
        array_set_ref(jni_ref(array), i, jni_ref(element));
        java_thread_poll(thread);
    }
    return array;
}

static bool check_index(JavaThread *thread, jarray array, jsize index) {
    jsize length = array_length(jni_ref(array));
    if (index >= 0 && index < length)
        return true;
    THROW(thread, ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d", index, length);
    return false;
}

static jobject GetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index) {
    ENTER_JVM(env);
    return check_index(thread, array, index) ? jni_local(thread, array_get_ref(jni_ref(array), index)) : NULL;
}

static void SetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index, jobject object) {
    ENTER_JVM(env);
    if (!check_index(thread, array, index))
        return;
    Ref element = jni_ref(object);
    const Class *class = ref_class(jni_ref(array));
    if (!element || object_is_instance(element, class->component)) {
        array_set_ref(jni_ref(array), index, element);
        return;
    }
    Name type = names_type(class->name->text);
    int base_length = (int)strcspn(type.text, "[");
    THROW(thread, ArrayStoreException, "type mismatch: can not store %s to %.*s[%d%s",
          names_class(ref_class(element)).text, base_length, type.text, index,
          type.text[base_length] ? type.text + base_length + 1 : "]");
}

static jarray new_array(JNIEnv *env, BasicType type, jsize length) {
    ENTER_JVM(env);
    return jni_local(thread, allocate_array(thread, array_classes[type], length));
}

static void copy(JavaThread *thread, jarray array, jsize start, jsize length, char *buffer,
                 Direction direction) {
    size_t size = (size_t)length << ref_class(jni_ref(array))->element_shift;
    for (size_t done = 0; done < size; done += BYTES_BETWEEN_POLLS) {
        java_thread_poll(thread);
        char *elements = (char *)array_element_address(jni_ref(array), start) + done;
        size_t part = MIN(size - done, BYTES_BETWEEN_POLLS);
        if (direction == TO_JAVA)
            memcpy(elements, buffer + done, part);
        else
            memcpy(buffer + done, elements, part);
    }
}

static void copy_region(JNIEnv *env, jarray array, jsize start, jsize length, void *buffer,
                        Direction direction) {
    ENTER_JVM(env);
    jsize limit = array_length(jni_ref(array));
    if (length < 0)
        THROW(thread, ArrayIndexOutOfBoundsException, "Length %d is negative", length);
    else if (start < 0 || start > limit - length)
        THROW(thread, ArrayIndexOutOfBoundsException, "Array region %d..%lld out of bounds for length %d",
              start, (long long)start + length, limit);
    else
        copy(thread, array, start, length, buffer, direction);
}

static void *get_elements(JNIEnv *env, jarray array, size_t element_size, jboolean *is_copy) {
    ENTER_JVM(env);
    jsize length = array_length(jni_ref(array));
    void *elements = native_allocate(thread, length * element_size);
    if (elements)
        copy(thread, array, 0, length, elements, TO_NATIVE);
    jni_report_copy(is_copy, length > 0);
    return elements;
}

static void release_elements(JNIEnv *env, jarray array, void *elements, jint mode) {
    ENTER_JVM(env);
    if (mode != JNI_ABORT)
        copy(thread, array, 0, array_length(jni_ref(array)), elements, TO_JAVA);
    if (mode != JNI_COMMIT)
        free(elements);
}

// NOLINTBEGIN(bugprone-macro-parentheses): jni_type is a type
#define X(Name, type, descriptor, jni_type, member)                                                          \
    static jarray New##Name##Array(JNIEnv *env, jsize length) {                                              \
        return new_array(env, type, length);                                                                 \
    }                                                                                                        \
    static jni_type *Get##Name##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy) {                \
        return get_elements(env, array, sizeof(jni_type), is_copy);                                          \
    }                                                                                                        \
    static void Release##Name##ArrayElements(JNIEnv *env, jarray array, jni_type *elements, jint mode) {     \
        release_elements(env, array, elements, mode);                                                        \
    }                                                                                                        \
    static void Get##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize length, jni_type *to) { \
        copy_region(env, array, start, length, to, TO_NATIVE);                                               \
    }                                                                                                        \
    static void Set##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize length,                 \
                                       const jni_type *from) {                                               \
        copy_region(env, array, start, length, (void *)from, TO_JAVA);                                       \
    }
ACCESSOR_TYPES(X)
#undef X
// NOLINTEND(bugprone-macro-parentheses)

static void *GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy) {
    jni_critical_enter(jni_thread(env));
    jni_report_copy(is_copy, false);
    return array_element_address(jni_ref(array), 0);
}

static void ReleasePrimitiveArrayCritical(JNIEnv *env, UNUSED jarray array, UNUSED void *elements,
                                          UNUSED jint mode) {
    jni_critical_leave(jni_thread(env));
}

Ref jni_new_direct_buffer(JavaThread *thread, void *address, int32_t capacity) {
    HANDLE_SCOPE(thread);
    Handle buffer = handle_new(thread, KNOWN_INSTANCE(thread, DirectByteBuffer));
    if (*buffer)
        CALL_KNOWN(thread, DirectByteBuffer, construct, value_ref(*buffer), value_long((intptr_t)address),
                   value_int(capacity));
    return thread->exception ? 0 : *buffer;
}

static jobject NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity) {
    ENTER_JVM(env);
    KEEP_EXCEPTION(thread);
    return jni_local(thread, jni_new_direct_buffer(thread, address, (jint)capacity));
}

static bool is_direct(jobject buffer) {
    return object_is_instance(jni_ref(buffer), LOADED_CLASS(DirectBuffer));
}

static void *GetDirectBufferAddress(JNIEnv *env, jobject buffer) {
    ENTER_JVM(env);
    return is_direct(buffer) ? KNOWN_FIELD(void *, jni_ref(buffer), Buffer, address) : NULL;
}

static jlong GetDirectBufferCapacity(JNIEnv *env, jobject buffer) {
    ENTER_JVM(env);
    return is_direct(buffer) ? KNOWN_FIELD(jint, jni_ref(buffer), Buffer, capacity) : -1;
}

void jni_install_arrays(JniTable *table) {
#define X(Name, ...)                       \
    INSTALL(New##Name##Array);             \
    INSTALL(Get##Name##ArrayElements);     \
    INSTALL(Release##Name##ArrayElements); \
    INSTALL(Get##Name##ArrayRegion);       \
    INSTALL(Set##Name##ArrayRegion);
    ACCESSOR_TYPES(X)
#undef X
    INSTALL(GetArrayLength);
    INSTALL(NewObjectArray);
    INSTALL(GetObjectArrayElement);
    INSTALL(SetObjectArrayElement);
    INSTALL(GetPrimitiveArrayCritical);
    INSTALL(ReleasePrimitiveArrayCritical);
    INSTALL(NewDirectByteBuffer);
    INSTALL(GetDirectBufferAddress);
    INSTALL(GetDirectBufferCapacity);
}
