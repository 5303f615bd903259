// What the files that make up JNI's function table share. Each fills in its own part of the table.
#pragma once

#include "jvm/jni/entry.h"
#include "jvm/jni/values.h"
#include "jvm/runtime/exceptions.h"

typedef struct JNINativeInterface_ JniTable;

void jni_install_arrays(JniTable *table);
void jni_install_calls(JniTable *table);
void jni_install_classes(JniTable *table);
void jni_install_exceptions(JniTable *table);
void jni_install_fields(JniTable *table);
void jni_install_machine(JniTable *table);
void jni_install_references(JniTable *table);
void jni_install_registration(JniTable *table);
void jni_install_strings(JniTable *table);

#define INSTALL(name) (table->name = name)

typedef struct {
    BasicType type;
    uint8_t slot;   // among the locals
    uint16_t place; // among the registers and stack words of a call to native code
} JniParameter;

// A method's descriptor, decoded once.
typedef struct JniShape {
    uint16_t parameter_count, stack_word_count;
    bool uses_only_integer_registers;
    JniParameter parameters[];
} JniShape;

const JniShape *jni_make_shape(JavaThread *thread, Method *method);

// NULL with OutOfMemoryError pending.
static inline const JniShape *jni_shape(JavaThread *thread, Method *method) {
    const JniShape *shape = __atomic_load_n(&method->jni_shape, __ATOMIC_ACQUIRE); // partner: jni_make_shape
    return LIKELY(shape) ? shape : jni_make_shape(thread, method);
}

// Gives the method its `native_function`, or throws UnsatisfiedLinkError. Can collect.
void *jni_link(JavaThread *thread, Method *method);
// A function of libjava, or NULL.
void *jni_libjava_function(const char *name);
// An instance of an initialised class on which no constructor has run, or InstantiationException.
Ref jni_allocate_instance(JavaThread *thread, Class *class);
bool jni_is_supported_version(jint version);

// Only the bytes of `value` that `type` uses need be defined.
static inline Value jni_to_value(BasicType type, jvalue value) {
    if (type == TYPE_REFERENCE)
        return value_ref(jni_ref(value.l));
    return type == TYPE_BOOLEAN ? value_int(value.z != 0) : value_narrow(type, value_long(value.j));
}

static inline jvalue jni_from_value(JavaThread *thread, BasicType type, Value value) {
    return type == TYPE_REFERENCE ? (jvalue){.l = jni_local(thread, value.ref)} : (jvalue){.j = value.l};
}

static inline void jni_report_copy(jboolean *is_copy, bool value) {
    if (is_copy)
        *is_copy = value;
}

typedef struct {
    JavaThread *thread;
    Handle exception; // NULL if none was pending
} KeptException;

static inline KeptException jni_keep_exception(JavaThread *thread) {
    return (KeptException){thread,
                           UNLIKELY(thread->exception) ? handle_new(thread, exception_take(thread)) : NULL};
}

static inline void jni_restore_exception(const KeptException *kept) {
    if (UNLIKELY(kept->exception) && !kept->thread->exception)
        kept->thread->exception = *kept->exception;
}

// Libraries go on calling JNI with an exception pending, which HotSpot tolerates. This sets it aside until
// the end of the C block, when it is pending again unless another one is.
#define KEEP_EXCEPTION(thread)                                                             \
    KeptException kept_exception __attribute__((cleanup(jni_restore_exception), unused)) = \
        jni_keep_exception(thread)
