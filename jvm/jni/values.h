// Reading and writing a field or an array element of any type, for JNI, Unsafe and reflection.
// Nothing here collects.
#pragma once

#include "jvm/heap/barrier.h"

// name in the accessors of JNI and Unsafe, type, descriptor, JNI type, member of jvalue
#define ACCESSOR_TYPES(X)                      \
    X(Boolean, TYPE_BOOLEAN, "Z", jboolean, z) \
    X(Byte, TYPE_BYTE, "B", jbyte, b)          \
    X(Char, TYPE_CHAR, "C", jchar, c)          \
    X(Short, TYPE_SHORT, "S", jshort, s)       \
    X(Int, TYPE_INT, "I", jint, i)             \
    X(Long, TYPE_LONG, "J", jlong, j)          \
    X(Float, TYPE_FLOAT, "F", jfloat, f)       \
    X(Double, TYPE_DOUBLE, "D", jdouble, d)
#define ACCESSOR_TYPES_AND(X, reference_name) \
    ACCESSOR_TYPES(X) X(reference_name, TYPE_REFERENCE, "Ljava/lang/Object;", jobject, l)

typedef uint16_t Unaligned16 __attribute__((aligned(1)));
typedef uint32_t Unaligned32 __attribute__((aligned(1)));
typedef uint64_t Unaligned64 __attribute__((aligned(1)));

// The value as a variable of `type` holds it: cut to size, and extended again to an int.
static inline Value value_narrow(BasicType type, Value value) {
    switch (type) {
    case TYPE_BOOLEAN: return value_int(value.i & 1);
    case TYPE_BYTE: return value_int((int8_t)value.i);
    case TYPE_CHAR: return value_int((uint16_t)value.i);
    case TYPE_SHORT: return value_int((int16_t)value.i);
    case TYPE_LONG:
    case TYPE_DOUBLE: return value;
    case TYPE_VOID: return VALUE_VOID;
    default: return value_int(value.i);
    }
}

// Any load is a volatile load on x86-64. The address of a primitive need not be aligned.
static inline Value value_load(const void *address, BasicType type) {
    switch (type) {
    case TYPE_BOOLEAN: return value_int(*(const volatile uint8_t *)address != 0);
    case TYPE_BYTE: return value_int(*(const volatile int8_t *)address);
    case TYPE_CHAR: return value_int(*(const volatile Unaligned16 *)address);
    case TYPE_SHORT: return value_int((int16_t) * (const volatile Unaligned16 *)address);
    case TYPE_INT:
    case TYPE_FLOAT: return (Value){.bits = *(const volatile Unaligned32 *)address};
    case TYPE_REFERENCE: return value_ref(barrier_load(address));
    default: return (Value){.bits = *(const volatile Unaligned64 *)address};
    }
}

static inline void value_store(void *address, BasicType type, Value value) {
    switch (type) {
    case TYPE_BOOLEAN: *(volatile uint8_t *)address = value.i & 1; break;
    case TYPE_BYTE: *(volatile uint8_t *)address = value.i; break;
    case TYPE_CHAR:
    case TYPE_SHORT: *(volatile Unaligned16 *)address = value.i; break;
    case TYPE_INT:
    case TYPE_FLOAT: *(volatile Unaligned32 *)address = value.i; break;
    case TYPE_REFERENCE: barrier_store(address, value.ref); break;
    default: *(volatile Unaligned64 *)address = value.bits;
    }
}

// `object` is ignored if the field is static.
static inline void *field_location(const Field *field, Ref object) {
    return field_address(field->access & JVM_ACC_STATIC ? *field->holder->mirror : object, field->offset);
}

// For a field that may be any, even a Reference's referent. `object` is null if the field is not its own.
static inline Value value_load_any(Ref object, const void *address, BasicType type) {
    return type == TYPE_REFERENCE ? value_ref(barrier_load_any(object, address)) : value_load(address, type);
}

static inline Value field_get(const Field *field, Ref object) {
    return value_load_any(field->access & JVM_ACC_STATIC ? 0 : object, field_location(field, object),
                          field->type);
}

static inline void field_set(const Field *field, Ref object, Value value) {
    value_store(field_location(field, object), field->type, value);
    if (field->access & JVM_ACC_VOLATILE)
        __atomic_thread_fence(__ATOMIC_SEQ_CST); // partner: any later volatile load
}

static inline void *array_element_address(Ref array, size_t index) {
    const Class *class = ref_class(array);
    return field_address(array, class->instance_size + (index << class->element_shift));
}
