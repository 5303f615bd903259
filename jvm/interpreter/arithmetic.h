// Java's arithmetic, where it differs from C's. The handlers and the constant folder both use it.
#pragma once

#include "jvm/classfile/types.h"
#include "jvm/interpreter/operations.h"

#include <math.h>

#define AS_int(value) (value).i
#define AS_long(value) (value).l
#define AS_float(value) (value).f
#define AS_double(value) (value).d

// Scripting languages keep whole numbers in doubles, and the processor divides those much sooner than fmod.
static inline double floating_remainder(double left, double right) {
    bool are_whole = left > 0 && left < 0x1p53 && right >= 1 && right < 0x1p53 &&
                     (double)(int64_t)left == left && (double)(int64_t)right == right;
    return are_whole ? (double)((int64_t)left % (int64_t)right) : fmod(left, right);
}

// name, type, C type, result
#define INTEGER_OPERATORS(X, type, signed_type, unsigned_type)                        \
    X(add, type, signed_type, left + right)                                           \
    X(sub, type, signed_type, left - right)                                           \
    X(mul, type, signed_type, left *right)                                            \
    X(and, type, signed_type, left &right)                                            \
    X(or, type, signed_type, left | right)                                            \
    X(xor, type, signed_type, left ^ right)                                           \
    X(shl, type, signed_type, (unsigned_type)left << (right & (sizeof left * 8 - 1))) \
    X(shr, type, signed_type, left >> (right & (sizeof left * 8 - 1)))                \
    X(ushr, type, signed_type, (unsigned_type)left >> (right & (sizeof left * 8 - 1)))

#define FLOATING_OPERATORS(X, type)                                                                     \
    X(add, type, type, left + right)                                                                    \
    X(sub, type, type, left - right)                                                                    \
    X(mul, type, type, left *right)                                                                     \
    X(div, type, type, left / right)                                                                    \
    X(rem, type, type, floating_remainder(left, right))                                                 \
    X(min, type, type, left != left || left < right || (left == right && signbit(left)) ? left : right) \
    X(max, type, type, left != left || left > right || (left == right && signbit(right)) ? left : right)

// Those that cannot throw.
#define OPERATORS(X)                              \
    INTEGER_OPERATORS(X, int, int32_t, uint32_t)  \
    INTEGER_OPERATORS(X, long, int64_t, uint64_t) \
    FLOATING_OPERATORS(X, float)                  \
    FLOATING_OPERATORS(X, double)

#define X(name, type, c_type, result)                                           \
    static inline Value arithmetic_##name##_##type(c_type left, c_type right) { \
        return value_##type((c_type)(result));                                  \
    }
OPERATORS(X)
#undef X

// NaN becomes zero, and what is out of range becomes the nearest limit (JLS 5.1.3).
static inline int64_t saturate_to_long(double value) {
    if (LIKELY(fabs(value) < 0x1p63))
        return (int64_t)value;
    return isnan(value) ? 0 : value > 0 ? INT64_MAX : INT64_MIN;
}

static inline int32_t saturate_to_int(double value) {
    if (LIKELY(fabs(value) < 0x1p31))
        return (int32_t)value;
    return isnan(value) ? 0 : value > 0 ? INT32_MAX : INT32_MIN;
}

// From 2^52 on, every double is whole.
static inline double round_down(double x) {
    if (!(fabs(x) < 0x1p52))
        return x;
    double truncated = copysign((double)(int64_t)x, x);
    return truncated > x ? truncated - 1 : truncated;
}

static inline double round_to_even(double x) {
    return fabs(x) < 0x1p52 ? copysign(fabs(x) + 0x1p52 - 0x1p52, x) : x;
}

// name, result in terms of the Value `operand`
#define UNARY_OPERATORS(X)                                                                \
    X(neg_int, value_int(-operand.i))                                                     \
    X(neg_long, value_long(-operand.l))                                                   \
    X(neg_float, value_float(-operand.f))                                                 \
    X(neg_double, value_double(-operand.d))                                               \
    X(abs_float, value_float(fabsf(operand.f)))                                           \
    X(abs_double, value_double(fabs(operand.d)))                                          \
    X(sqrt_double, value_double(__builtin_sqrt(operand.d)))                               \
    X(bit_count_int, value_int(__builtin_popcount((uint32_t)operand.i)))                  \
    X(bit_count_long, value_int(__builtin_popcountll(operand.bits)))                      \
    X(leading_zeros_int, value_int(operand.i ? __builtin_clz((uint32_t)operand.i) : 32))  \
    X(leading_zeros_long, value_int(operand.l ? __builtin_clzll(operand.bits) : 64))      \
    X(trailing_zeros_int, value_int(operand.i ? __builtin_ctz((uint32_t)operand.i) : 32)) \
    X(trailing_zeros_long, value_int(operand.l ? __builtin_ctzll(operand.bits) : 64))     \
    X(reverse_bytes_int, value_int((int32_t)__builtin_bswap32((uint32_t)operand.i)))      \
    X(reverse_bytes_long, value_long((int64_t)__builtin_bswap64(operand.bits)))           \
    X(floor_double, value_double(round_down(operand.d)))                                  \
    X(ceil_double, value_double(-round_down(-operand.d)))                                 \
    X(rint_double, value_double(round_to_even(operand.d)))                                \
    X(int_to_byte, value_int((int8_t)operand.i))                                          \
    X(int_to_char, value_int((uint16_t)operand.i))                                        \
    X(int_to_short, value_int((int16_t)operand.i))                                        \
    X(int_to_long, value_long(operand.i))                                                 \
    X(int_to_float, value_float((float)operand.i))                                        \
    X(int_to_double, value_double(operand.i))                                             \
    X(long_to_int, value_int((int32_t)operand.l))                                         \
    X(long_to_float, value_float((float)operand.l))                                       \
    X(long_to_double, value_double((double)operand.l))                                    \
    X(float_to_int, value_int(saturate_to_int(operand.f)))                                \
    X(float_to_long, value_long(saturate_to_long(operand.f)))                             \
    X(float_to_double, value_double(operand.f))                                           \
    X(double_to_int, value_int(saturate_to_int(operand.d)))                               \
    X(double_to_long, value_long(saturate_to_long(operand.d)))                            \
    X(double_to_float, value_float((float)operand.d))

#define COMPARE(left, right, if_unordered) \
    ((left) > (right) ? 1 : (left) == (right) ? 0 : (left) < (right) ? -1 : (if_unordered))

// Applies one of the operators above. False if the operation is none of them.
bool arithmetic_evaluate(Operation operation, Value operand, Value right, Value *result);
