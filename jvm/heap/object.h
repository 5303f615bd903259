// How objects lie in memory.
//
// An object starts with 8 bytes: its class and a status word. An array's length follows, then its elements.
#pragma once

#include "jvm/classfile/class.h"

typedef struct {
    uint32_t class;  // the address of the Class
    uint32_t status; // changed only by atomic instructions, in a stopped world, or by monitor_unlock
} Object;

enum {
    STATUS_LOCKED = 1 << 0,
    STATUS_CONTENDED = 1 << 1, // a thread may be parked, waiting for the lock
    STATUS_AGE_SHIFT = 2,
    STATUS_AGE_MASK = 15 << STATUS_AGE_SHIFT,
    STATUS_HASH_SHIFT = 6, // the identity hash fills the rest; zero until it is first asked for
};

enum { REF_SHIFT = 3, OBJECT_ALIGNMENT = 1 << REF_SHIFT, ARRAY_LENGTH_OFFSET = sizeof(Object) };

static inline Object *ref_object(Ref ref) {
    return (Object *)((uintptr_t)ref << REF_SHIFT);
}

static inline Ref object_ref(const void *object) {
    return (Ref)((uintptr_t)object >> REF_SHIFT);
}

static inline Class *ref_class(Ref ref) {
    return (Class *)(uintptr_t)ref_object(ref)->class;
}

static inline void *field_address(Ref ref, size_t offset) {
    return (char *)ref_object(ref) + offset;
}

// A primitive field, as an lvalue. References go through jvm/heap/barrier.h.
#define FIELD_AT(c_type, ref, offset) (*(c_type *)field_address(ref, offset))

static inline int32_t array_length(Ref array) {
    return FIELD_AT(int32_t, array, ARRAY_LENGTH_OFFSET);
}

static inline size_t array_base_offset(size_t element_size) {
    return element_size == 8 ? 16 : 12;
}

#define ARRAY_ELEMENTS(c_type, array) ((c_type *)field_address(array, array_base_offset(sizeof(c_type))))
