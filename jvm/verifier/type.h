// Verification types (JVMS 4.10.1.2). Each is one word, and equal types are equal words.
#pragma once

#include "jvm/classfile/symbol.h"

// The first nine are numbered as in a StackMapTable.
typedef enum {
    KIND_TOP,
    KIND_INTEGER,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_LONG,
    KIND_NULL,
    KIND_UNINITIALIZED_THIS,
    KIND_OBJECT,        // the detail is the class's name
    KIND_UNINITIALIZED, // the detail is the bci of the `new`
    KIND_DOUBLE_SECOND, // the slot after a double
    KIND_LONG_SECOND,
    // Only as the elements of arrays.
    KIND_BOOLEAN,
    KIND_BYTE,
    KIND_CHAR,
    KIND_SHORT,
    // Only as what is asked for: any reference, even an uninitialized one.
    KIND_REFERENCE,
} Kind;

// From the top: 48 bits of detail, 8 of array dimensions, and 8 for the Kind (of the element, in an array).
// So a Kind without detail is itself a Type.
typedef int64_t Type;

enum { ONE_DIMENSION = 1 << 8, DETAIL_SHIFT = 16 };

static inline Type type_with_detail(Kind kind, uintptr_t detail) {
    return (Type)(detail << DETAIL_SHIFT | kind);
}

static inline Type type_named(const Symbol *name) {
    return type_with_detail(KIND_OBJECT, (uintptr_t)name);
}

static inline Kind type_kind(Type type) {
    return (Kind)(type & 0xff);
}

static inline unsigned type_dimensions(Type type) {
    return type >> 8 & 0xff;
}

static inline Symbol *type_name(Type type) {
    return (Symbol *)(type >> DETAIL_SHIFT);
}

static inline uint32_t type_creation_bci(Type type) {
    return (uint32_t)(type >> DETAIL_SHIFT);
}

static inline bool type_is_class(Type type) {
    return type_kind(type) == KIND_OBJECT && type_dimensions(type) == 0;
}

// An initialized one.
static inline bool type_is_reference(Type type) {
    return type == KIND_NULL || type_kind(type) == KIND_OBJECT || type_dimensions(type) > 0;
}

static inline bool type_is_uninitialized(Type type) {
    return type == KIND_UNINITIALIZED_THIS || type_kind(type) == KIND_UNINITIALIZED;
}

static inline bool type_is_wide(Type type) {
    return type == KIND_LONG || type == KIND_DOUBLE;
}

static inline bool type_is_second_half(Type type) {
    return type == KIND_LONG_SECOND || type == KIND_DOUBLE_SECOND;
}

static inline Type type_second_half(Type wide) {
    return wide == KIND_LONG ? KIND_LONG_SECOND : KIND_DOUBLE_SECOND;
}
