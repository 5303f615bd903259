// Math's functions, and the digits of Integer and Long.
#include "jvm/jdk/intrinsics/elementary.h"
#include "jvm/jdk/intrinsics/intrinsics.h"

#include <math.h>

#define X(name)                                                 \
    BUILTIN(math_##name) {                                      \
        return value_double(elementary_##name(arguments[0].d)); \
    }
ELEMENTARY_FUNCTIONS(X)
#undef X

BUILTIN(math_pow) {
    return value_double(elementary_pow(arguments[0].d, arguments[2].d));
}

BUILTIN(math_fma) {
    return value_double(fma(arguments[0].d, arguments[2].d, arguments[4].d));
}

BUILTIN(math_fma_float) {
    return value_float(fmaf(arguments[0].f, arguments[1].f, arguments[2].f));
}

static inline uint64_t magnitude_of(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

// In decimal, with its sign.
static inline int32_t text_length(int64_t number) {
    int32_t length = 1 + (number < 0);
    for (uint64_t power = 10, magnitude = magnitude_of(number); power <= magnitude; power *= 10)
        length++;
    return length;
}

// Writes the text so that it ends before `end`, and returns where it starts.
static inline Value write_text(int64_t number, int32_t end, Ref buffer) {
    int32_t length = text_length(number);
    if (!array_holds(buffer, (int64_t)end - length, length))
        return INTRINSIC_DECLINED;
    char *cursor = ARRAY_ELEMENTS(char, buffer) + end;
    uint64_t rest = magnitude_of(number);
    do
        *--cursor = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--cursor = '-';
    return value_int(end - length);
}

BUILTIN(int_text_length) {
    return value_int(text_length(arguments[0].i));
}

BUILTIN(long_text_length) {
    return value_int(text_length(arguments[0].l));
}

BUILTIN(int_text) {
    return write_text(arguments[0].i, arguments[1].i, arguments[2].ref);
}

BUILTIN(long_text) {
    return write_text(arguments[0].l, arguments[2].i, arguments[3].ref);
}

static const Builtin math_intrinsics[] = {
#define X(name) {#name, "(D)D", math_##name},
    ELEMENTARY_FUNCTIONS(X)
#undef X
        {"pow", "(DD)D", math_pow},
    {"fma", "(DDD)D", math_fma},
    {"fma", "(FFF)F", math_fma_float},
    {0},
};

static const Builtin integer_intrinsics[] = {
    {"stringSize", "(I)I", int_text_length},
    {"getChars", "(II[B)I", int_text},
    {0},
};

static const Builtin long_intrinsics[] = {
    {"stringSize", "(J)I", long_text_length},
    {"getChars", "(JI[B)I", long_text},
    {0},
};

void number_intrinsics_start(void) {
    intrinsics_register_as_leaves("java/lang/Math", math_intrinsics);
    intrinsics_register_as_leaves("java/lang/Integer", integer_intrinsics);
    intrinsics_register_as_leaves("java/lang/Long", long_intrinsics);
}
