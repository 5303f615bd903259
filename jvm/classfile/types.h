// Java's types and values.
#pragma once

#include "kernel/base.h"

// constant, descriptor character, Java name, C type, box class
#define PRIMITIVE_TYPES(X)                     \
    X(BOOLEAN, 'Z', boolean, uint8_t, Boolean) \
    X(CHAR, 'C', char, uint16_t, Character)    \
    X(FLOAT, 'F', float, float, Float)         \
    X(DOUBLE, 'D', double, double, Double)     \
    X(BYTE, 'B', byte, int8_t, Byte)           \
    X(SHORT, 'S', short, int16_t, Short)       \
    X(INT, 'I', int, int32_t, Integer)         \
    X(LONG, 'J', long, int64_t, Long)

// The primitives come in the order of newarray's type codes, which start at 4.
typedef enum __attribute__((packed)) {
#define X(constant, ...) TYPE_##constant,
    PRIMITIVE_TYPES(X)
#undef X
        TYPE_REFERENCE,
    TYPE_VOID,
    TYPE_COUNT
} BasicType;

// A reference to an object: its address divided by 8. Zero is null. A collection may change it, so C code
// keeps one across a call that can collect only in a root, such as a handle.
typedef uint32_t Ref;

// A local variable, operand, argument or result. Types narrower than int are held as int.
typedef union {
    uint64_t bits;
    int32_t i;
    int64_t l;
    float f;
    double d;
    Ref ref;
} Value;

static inline Value value_int(int32_t i) {
    return (Value){.bits = (uint32_t)i};
}

static inline Value value_long(int64_t l) {
    return (Value){.l = l};
}

static inline Value value_float(float f) {
    return value_int((Value){.f = f}.i);
}

static inline Value value_double(double d) {
    return (Value){.d = d};
}

static inline Value value_ref(Ref ref) {
    return (Value){.bits = ref};
}

#define VALUE_VOID ((Value){0})

static inline unsigned type_slot_count(BasicType type) {
    return type == TYPE_VOID ? 0 : type == TYPE_LONG || type == TYPE_DOUBLE ? 2 : 1;
}

// The type in which a value of `type` is computed.
static inline BasicType stack_type(BasicType type) {
    return type == TYPE_BOOLEAN || type == TYPE_CHAR || type == TYPE_BYTE || type == TYPE_SHORT ? TYPE_INT
                                                                                                : type;
}

// Bytes in a field or an array element.
static inline unsigned type_size(BasicType type) {
    switch (type) {
#define X(constant, descriptor, name, c_type, box) \
    case TYPE_##constant: return sizeof(c_type);
        PRIMITIVE_TYPES(X)
#undef X
    default: return sizeof(Ref);
    }
}

typedef struct Class Class;
typedef struct Method Method;
typedef struct Field Field;
typedef struct Loader Loader;
typedef struct JavaThread JavaThread;
