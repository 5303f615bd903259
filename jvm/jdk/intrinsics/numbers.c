// Math's functions, and the bits and digits of Integer and Long.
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

// From 2^52 on, every double is whole.
static inline double round_down(double x) {
    if (!(fabs(x) < 0x1p52))
        return x;
    double truncated = copysign((double)(int64_t)x, x);
    return truncated > x ? truncated - 1 : truncated;
}

BUILTIN(math_floor) {
    return value_double(round_down(arguments[0].d));
}

BUILTIN(math_ceil) {
    return value_double(-round_down(-arguments[0].d));
}

BUILTIN(math_fma) {
    return value_double(fma(arguments[0].d, arguments[2].d, arguments[4].d));
}

BUILTIN(math_fma_float) {
    return value_float(fmaf(arguments[0].f, arguments[1].f, arguments[2].f));
}

BUILTIN(multiply_high) {
    return value_long((int64_t)((__int128)arguments[0].l * arguments[2].l >> 64));
}

BUILTIN(int_leading_zeros) {
    return value_int(arguments[0].i ? __builtin_clz(arguments[0].i) : 32);
}

BUILTIN(long_leading_zeros) {
    return value_int(arguments[0].l ? __builtin_clzll(arguments[0].l) : 64);
}

BUILTIN(int_trailing_zeros) {
    return value_int(arguments[0].i ? __builtin_ctz(arguments[0].i) : 32);
}

BUILTIN(long_trailing_zeros) {
    return value_int(arguments[0].l ? __builtin_ctzll(arguments[0].l) : 64);
}

BUILTIN(int_bit_count) {
    return value_int(__builtin_popcount(arguments[0].i));
}

BUILTIN(long_bit_count) {
    return value_int(__builtin_popcountll(arguments[0].l));
}

BUILTIN(int_reverse_bytes) {
    return value_int((int32_t)__builtin_bswap32(arguments[0].i));
}

BUILTIN(long_reverse_bytes) {
    return value_long((int64_t)__builtin_bswap64(arguments[0].l));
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
    {"floor", "(D)D", math_floor},
    {"ceil", "(D)D", math_ceil},
    {"fma", "(DDD)D", math_fma},
    {"fma", "(FFF)F", math_fma_float},
    {"multiplyHigh", "(JJ)J", multiply_high},
    {0},
};

static const Builtin integer_intrinsics[] = {
    {"numberOfLeadingZeros", "(I)I", int_leading_zeros},
    {"numberOfTrailingZeros", "(I)I", int_trailing_zeros},
    {"bitCount", "(I)I", int_bit_count},
    {"reverseBytes", "(I)I", int_reverse_bytes},
    {"stringSize", "(I)I", int_text_length},
    {"getChars", "(II[B)I", int_text},
    {0},
};

static const Builtin long_intrinsics[] = {
    {"numberOfLeadingZeros", "(J)I", long_leading_zeros},
    {"numberOfTrailingZeros", "(J)I", long_trailing_zeros},
    {"bitCount", "(J)I", long_bit_count},
    {"reverseBytes", "(J)J", long_reverse_bytes},
    {"stringSize", "(J)I", long_text_length},
    {"getChars", "(JI[B)I", long_text},
    {0},
};

void number_intrinsics_start(void) {
    intrinsics_register("java/lang/Math", math_intrinsics);
    intrinsics_register("java/lang/Integer", integer_intrinsics);
    intrinsics_register("java/lang/Long", long_intrinsics);
}
