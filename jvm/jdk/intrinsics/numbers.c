// Math's functions, and the digits of Integer and Long.
#include "jvm/jdk/intrinsics/intrinsics.h"
#include "jvm/jdk/intrinsics/trigonometry.h"

#include <math.h>

// Math asks only for results within one unit in the last place. StrictMath remains the JDK's fdlibm.
// glibc's log10 on doubles can be two units out.
#define MATH_FUNCTIONS(X)    \
    X(sin, trigonometry_sin) \
    X(cos, trigonometry_cos) X(tan, trigonometry_tan) X(exp, exp) X(log, log) X(log10, log10l)

#define X(name, function)                                      \
    BUILTIN(math_##name) {                                     \
        return value_double((double)function(arguments[0].d)); \
    }
MATH_FUNCTIONS(X)
#undef X

BUILTIN(math_pow) {
    double base = arguments[0].d, exponent = arguments[2].d;
    if (exponent == 2)
        return value_double(base * base);
    if (exponent == 0.5 && base > 0)
        return value_double(sqrt(base));
    return value_double(fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent)); // C would say 1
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
#define X(name, function) {#name, "(D)D", math_##name},
    MATH_FUNCTIONS(X)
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

static void register_also_as_leaves(const char *class_name, const Builtin *intrinsics) {
    intrinsics_register(class_name, intrinsics);
    leaves_register(class_name, intrinsics);
}

void number_intrinsics_start(void) {
    register_also_as_leaves("java/lang/Math", math_intrinsics);
    register_also_as_leaves("java/lang/Integer", integer_intrinsics);
    register_also_as_leaves("java/lang/Long", long_intrinsics);
}
