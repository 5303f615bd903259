// The inner loops of BigInteger. A magnitude is an int[] of 32-bit words with the most significant first.
// Products are worked out on copies in 64-bit limbs, with the least significant first.
#include "jvm/jdk/intrinsics/intrinsics.h"

#include <stdlib.h>
#include <string.h>

// Loops over words have no safepoint, so longer magnitudes are left to Java.
enum { LONGEST_MAGNITUDE = 1 << 18, LONGEST_MODULUS = 512, LIMBS_ON_STACK = 512 };

typedef unsigned __int128 Wide;

static inline uint32_t *words_of(Value array) {
    return ARRAY_ELEMENTS(uint32_t, array.ref);
}

static inline bool holds_words(Value array, int64_t start, int64_t count) {
    return count <= LONGEST_MAGNITUDE && array_holds(array.ref, start, count);
}

static inline size_t limb_count(size_t word_count) {
    return (word_count + 1) / 2;
}

static void to_limbs(uint64_t *limbs, const uint32_t *words, size_t word_count) {
    for (size_t i = 0, count = limb_count(word_count); i < count; i++, word_count -= 2)
        limbs[i] = (word_count >= 2 ? (uint64_t)words[word_count - 2] << 32 : 0) | words[word_count - 1];
}

static void to_words(uint32_t *words, const uint64_t *limbs, size_t word_count) {
    for (size_t i = 0; i < word_count; i++)
        words[word_count - 1 - i] = limbs[i / 2] >> 32 * (i % 2);
}

// sum += limbs * factor. Returns the carry.
static inline uint64_t add_multiple(uint64_t *sum, const uint64_t *limbs, size_t count, uint64_t factor) {
    uint64_t carry = 0;
    for (size_t i = 0; i < count; i++) {
        Wide total = (Wide)limbs[i] * factor + sum[i] + carry;
        sum[i] = (uint64_t)total;
        carry = total >> 64;
    }
    return carry;
}

// The product has `first_count + second_count` limbs. Has safepoints.
static void multiply_limbs(JavaThread *thread, uint64_t *product, const uint64_t *first, size_t first_count,
                           const uint64_t *second, size_t second_count) {
    memset(product, 0, first_count * sizeof *product);
    for (size_t i = 0; i < second_count; i++, java_thread_poll(thread))
        product[first_count + i] = add_multiple(product + i, first, first_count, second[i]);
}

// Each operand is an array and a length. `product` is a root, which holds room for the result.
static Value multiply(JavaThread *thread, const Value *first, const Value *second, const Value *product) {
    size_t first_count = limb_count(first[1].i), second_count = limb_count(second[1].i);
    size_t count = first_count + second_count;
    uint64_t on_stack[LIMBS_ON_STACK],
        *limbs = 2 * count <= LIMBS_ON_STACK ? on_stack : malloc(2 * count * sizeof *limbs);
    if (!limbs)
        return INTRINSIC_DECLINED;
    to_limbs(limbs, words_of(*first), first[1].i);
    to_limbs(limbs + first_count, words_of(*second), second[1].i);
    multiply_limbs(thread, limbs + count, limbs, first_count, limbs + first_count, second_count);
    to_words(words_of(*product), limbs + count, first[1].i + second[1].i);
    if (limbs != on_stack)
        free(limbs);
    return value_ref(product->ref);
}

static inline bool is_operand(const Value *operand) {
    return operand[1].i > 0 && holds_words(operand[0], 0, operand[1].i);
}

// (int[] first, int first_length, int[] second, int second_length, int[] product)
BUILTIN(multiply_to_length) {
    if (!is_operand(&arguments[0]) || !is_operand(&arguments[2]))
        return INTRINSIC_DECLINED;
    int32_t length = arguments[1].i + arguments[3].i;
    if (!array_holds(arguments[4].ref, 0, length))
        arguments[4] = value_ref(allocate_array(thread, array_classes[TYPE_INT], length));
    return arguments[4].ref ? multiply(thread, &arguments[0], &arguments[2], &arguments[4]) : VALUE_VOID;
}

// (int[] magnitude, int length, int[] square, int square_length)
BUILTIN(square_to_length) {
    if (!is_operand(arguments) || arguments[3].i != 2 * arguments[1].i ||
        !array_holds(arguments[2].ref, 0, arguments[3].i))
        return INTRINSIC_DECLINED;
    return multiply(thread, arguments, arguments, &arguments[2]);
}

static bool is_less(const uint64_t *first, const uint64_t *second, size_t count) {
    while (count > 1 && first[count - 1] == second[count - 1])
        count--;
    return first[count - 1] < second[count - 1];
}

// Returns the borrow.
static bool subtract_limbs(uint64_t *from, const uint64_t *limbs, size_t count) {
    bool borrow = false;
    for (size_t i = 0; i < count; i++) {
        Wide difference = (Wide)from[i] - limbs[i] - borrow;
        from[i] = (uint64_t)difference;
        borrow = difference >> 64;
    }
    return borrow;
}

// Adds the multiple of the modulus that clears the low half of `product`, and leaves the residue in the high
// half. `inverse` is -1/modulus, modulo 2^64.
static void montgomery_reduce(uint64_t *product, const uint64_t *modulus, size_t count, uint64_t inverse) {
    uint64_t overflow = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t carry = add_multiple(product + i, modulus, count, product[i] * inverse);
        Wide total = (Wide)product[i + count] + carry + overflow;
        product[i + count] = (uint64_t)total;
        overflow = total >> 64;
    }
    while (overflow || !is_less(product + count, modulus, count))
        overflow -= subtract_limbs(product + count, modulus, count);
}

// `rest` is (int[] modulus, int length, long inverse, int[] result).
static Value montgomery_product(JavaThread *thread, Value first, Value second, const Value *rest) {
    int32_t length = rest[1].i;
    if (length <= 0 || length % 2 || length > LONGEST_MODULUS || !holds_words(first, 0, length) ||
        !holds_words(second, 0, length) || !holds_words(rest[0], 0, length) ||
        !holds_words(rest[4], 0, length))
        return INTRINSIC_DECLINED;
    size_t count = limb_count(length);
    uint64_t a[count], b[count], modulus[count], product[2 * count];
    to_limbs(a, words_of(first), length);
    to_limbs(b, words_of(second), length);
    to_limbs(modulus, words_of(rest[0]), length);
    multiply_limbs(thread, product, a, count, b, count);
    montgomery_reduce(product, modulus, count, rest[2].l);
    to_words(words_of(rest[4]), product + count, length);
    return value_ref(rest[4].ref);
}

BUILTIN(montgomery_multiply) {
    return montgomery_product(thread, arguments[0], arguments[1], &arguments[2]);
}

BUILTIN(montgomery_square) {
    return montgomery_product(thread, arguments[0], arguments[0], &arguments[1]);
}

// (int[] sum, int[] words, int distance_from_end, int count, int factor)
BUILTIN(multiply_add) {
    int32_t count = arguments[3].i;
    int64_t start = arguments[0].ref ? (int64_t)array_length(arguments[0].ref) - arguments[2].i - count : -1;
    if (!holds_words(arguments[0], start, count) || !holds_words(arguments[1], 0, count))
        return INTRINSIC_DECLINED;
    uint32_t *sum = words_of(arguments[0]) + start;
    const uint32_t *words = words_of(arguments[1]);
    uint64_t total = 0, factor = (uint32_t)arguments[4].i;
    while (count-- > 0)
        sum[count] = total = words[count] * factor + sum[count] + (total >> 32);
    return value_int((int32_t)(total >> 32));
}

// MutableBigInteger.mulsub(int[] from, int[] words, int factor, int count, int index_before)
BUILTIN(multiply_subtract) {
    int32_t count = arguments[4].i;
    if (!holds_words(arguments[1], arguments[5].i + INT64_C(1), count) ||
        !holds_words(arguments[2], 0, count))
        return INTRINSIC_DECLINED;
    uint32_t *from = words_of(arguments[1]) + arguments[5].i + 1;
    const uint32_t *words = words_of(arguments[2]);
    uint64_t borrow = 0, factor = (uint32_t)arguments[3].i;
    while (count-- > 0) {
        uint64_t product = words[count] * factor + borrow;
        borrow = (product >> 32) + __builtin_sub_overflow(from[count], (uint32_t)product, &from[count]);
    }
    return value_int((int32_t)borrow);
}

// A new array of `longer + sign * shorter`, with an `extra` word in front if that is to hold a carry.
static Ref combine(JavaThread *thread, const Value *longer, const Value *shorter, int64_t sign, bool extra) {
    int32_t length = array_length(longer->ref), gap = length - array_length(shorter->ref);
    Ref result = allocate_array(thread, array_classes[TYPE_INT], length + extra);
    if (!result)
        return 0;
    const uint32_t *first = words_of(*longer), *second = words_of(*shorter);
    uint32_t *words = ARRAY_ELEMENTS(uint32_t, result);
    int64_t total = 0;
    for (int32_t i = length - 1; i >= 0; i--)
        words[i + extra] = total = first[i] + (i >= gap ? sign * second[i - gap] : 0) + (total >> 32);
    if (extra)
        words[0] = total >> 32;
    return result;
}

static bool are_magnitudes(const Value *arguments) {
    return arguments[0].ref && arguments[1].ref && array_length(arguments[0].ref) <= LONGEST_MAGNITUDE &&
           array_length(arguments[1].ref) <= LONGEST_MAGNITUDE;
}

// The first pair of words that does not sum to all ones decides.
static bool sum_overflows(Value longer, Value shorter) {
    int32_t length = array_length(longer.ref), gap = length - array_length(shorter.ref);
    uint64_t sum = UINT32_MAX;
    for (int32_t i = 0; i < length && sum == UINT32_MAX; i++)
        sum = (uint64_t)words_of(longer)[i] + (i >= gap ? words_of(shorter)[i - gap] : 0);
    return sum > UINT32_MAX;
}

BUILTIN(add) {
    if (!are_magnitudes(arguments))
        return INTRINSIC_DECLINED;
    bool is_second_longer = array_length(arguments[0].ref) < array_length(arguments[1].ref);
    const Value *longer = &arguments[is_second_longer], *shorter = &arguments[!is_second_longer];
    return value_ref(combine(thread, longer, shorter, 1, sum_overflows(*longer, *shorter)));
}

BUILTIN(subtract) {
    if (!are_magnitudes(arguments) || array_length(arguments[0].ref) < array_length(arguments[1].ref))
        return INTRINSIC_DECLINED;
    return value_ref(combine(thread, &arguments[0], &arguments[1], -1, false));
}

// (int[] magnitude, int factor, int sign)
BUILTIN(multiply_by_int) {
    int32_t length = arguments[0].ref ? array_length(arguments[0].ref) : 0;
    uint64_t factor = (uint32_t)arguments[1].i, total = 0;
    if (!length || !factor || !holds_words(arguments[0], 0, length) || !words_of(arguments[0])[0])
        return INTRINSIC_DECLINED;
    // The words below add less than the factor to the leading word's product, which nearly always settles
    // this.
    uint64_t leading = words_of(arguments[0])[0] * factor;
    bool grows = leading >> 32;
    if (!grows && (leading + factor) >> 32)
        return INTRINSIC_DECLINED;
    Handle magnitude = handle_new(thread, allocate_array(thread, array_classes[TYPE_INT], length + grows));
    Ref product = *magnitude ? allocate_instance(thread, LOADED_CLASS(BigInteger)) : 0;
    if (!product)
        return VALUE_VOID;
    uint32_t *words = ARRAY_ELEMENTS(uint32_t, *magnitude);
    for (const uint32_t *from = words_of(arguments[0]); length-- > 0;)
        words[length + grows] = total = from[length] * factor + (total >> 32);
    if (grows)
        words[0] = total >> 32;
    SET_REF(product, BigInteger, mag, *magnitude);
    KNOWN_FIELD(int32_t, product, BigInteger, signum) = arguments[2].i;
    return value_ref(product);
}

static inline uint32_t join_shifted(const uint32_t *pair, unsigned right_shift) {
    return ((uint64_t)pair[0] << 32 | pair[1]) >> right_shift;
}

// Reads one word more than it writes.
static void shift_words_left(uint32_t *to, const uint32_t *from, size_t count, unsigned bits) {
    for (size_t i = 0; i < count; i++)
        to[i] = join_shifted(from + i, 32 - bits);
}

// These take (int[] to, int[] from, int to_start, int bits, int count).
static bool can_shift(const Value *arguments) {
    return arguments[3].i > 0 && arguments[3].i < 32 &&
           holds_words(arguments[0], arguments[2].i, arguments[4].i) &&
           holds_words(arguments[1], 0, arguments[4].i + INT64_C(1));
}

BUILTIN(shift_left) {
    if (!can_shift(arguments))
        return INTRINSIC_DECLINED;
    shift_words_left(words_of(arguments[0]) + arguments[2].i, words_of(arguments[1]), arguments[4].i,
                     arguments[3].i);
    return VALUE_VOID;
}

BUILTIN(shift_right) {
    if (arguments[2].i > 1 || !can_shift(arguments))
        return INTRINSIC_DECLINED;
    uint32_t *to = words_of(arguments[0]) + arguments[2].i;
    for (int32_t i = arguments[4].i - 1, bits = arguments[3].i; i >= 0; i--)
        to[i] = join_shifted(words_of(arguments[1]) + i, bits);
    return VALUE_VOID;
}

// MutableBigInteger.copyAndShift(int[] from, int from_start, int count, int[] to, int to_start, int bits)
BUILTIN(copy_and_shift) {
    int32_t count = arguments[2].i, bits = arguments[5].i;
    if (count < 1 || bits < 1 || bits > 31 || arguments[0].ref == arguments[3].ref ||
        !holds_words(arguments[0], arguments[1].i, count) ||
        !holds_words(arguments[3], arguments[4].i, count))
        return INTRINSIC_DECLINED;
    const uint32_t *from = words_of(arguments[0]) + arguments[1].i;
    uint32_t *to = words_of(arguments[3]) + arguments[4].i;
    shift_words_left(to, from, count - 1, bits);
    to[count - 1] = from[count - 1] << bits;
    return VALUE_VOID;
}

static const Builtin big_integer_intrinsics[] = {
    {"implMultiplyToLen", "([II[II[I)[I", multiply_to_length},
    {"implSquareToLen", "([II[II)[I", square_to_length},
    {"implMontgomeryMultiply", "([I[I[IIJ[I)[I", montgomery_multiply},
    {"implMontgomerySquare", "([I[IIJ[I)[I", montgomery_square},
    {"implMulAdd", "([I[IIII)I", multiply_add},
    {"multiplyByInt", "([III)Ljava/math/BigInteger;", multiply_by_int},
    {"add", "([I[I)[I", add},
    {"subtract", "([I[I)[I", subtract},
    {"shiftLeftImplWorker", "([I[IIII)V", shift_left},
    {"shiftRightImplWorker", "([I[IIII)V", shift_right},
    {0},
};

static const Builtin mutable_intrinsics[] = {
    {"mulsub", "([I[IIII)I", multiply_subtract},
    {"copyAndShift", "([III[III)V", copy_and_shift},
    {0},
};

void big_integer_intrinsics_start(void) {
    intrinsics_register("java/math/BigInteger", big_integer_intrinsics);
    intrinsics_register("java/math/MutableBigInteger", mutable_intrinsics);
}
