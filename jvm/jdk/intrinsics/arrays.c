// Comparing, filling, hashing and copying arrays.
#include "jvm/heap/array_copy.h"
#include "jvm/jdk/intrinsics/scan.h"
#include "jvm/linker/subtype.h"

// (Object first, long first_offset, Object second, long second_offset, int count, int shift)
// If all are equal it returns the complement of the number that it has left unchecked, which is none.
BUILTIN(vectorized_mismatch) {
    int32_t count = arguments[6].i;
    if (count < 0)
        return INTRINSIC_DECLINED;
    Run first = {&arguments[0].ref, arguments[1].l, arguments[7].i};
    Run second = {&arguments[3].ref, arguments[4].l, arguments[7].i};
    int32_t index = (int32_t)run_mismatch(thread, first, second, count);
    return value_int(index < count ? index : ~0);
}

static inline Run whole(const Value *array) {
    return run_at(array, 0, ref_class(array->ref)->element_shift);
}

// Not for floats and doubles, whose NaNs are all equal.
BUILTIN(equals) {
    Ref first = arguments[0].ref, second = arguments[1].ref;
    if (first == second || !first || !second || array_length(first) != array_length(second))
        return value_int(first == second);
    size_t length = array_length(first);
    return value_int(run_mismatch(thread, whole(&arguments[0]), whole(&arguments[1]), length) == length);
}

ALWAYS_INLINE Value hash(JavaThread *thread, const Value *array, Scanner *scanner) {
    return array->ref ? run_hash(thread, scanner, whole(array), array_length(array->ref), 1) : value_int(0);
}

BUILTIN(hash_bytes) {
    return hash(thread, arguments, scan_hash_bytes);
}

BUILTIN(hash_chars) {
    return hash(thread, arguments, scan_hash_chars);
}

BUILTIN(hash_ints) {
    return hash(thread, arguments, scan_hash_ints);
}

// `*pattern` repeats an element, and every store is of whole elements.
static inline size_t scan_filling(void *bytes, UNUSED const void *unused, size_t size, uint64_t *pattern) {
    if (vectors_filling(bytes, NULL, size, *pattern) == size)
        return size;
    char *next = bytes;
    for (size_t width = sizeof *pattern; width; width /= 2) {
        if (size & width) {
            value_store(next,
                        width == 8   ? TYPE_LONG
                        : width == 4 ? TYPE_INT
                        : width == 2 ? TYPE_SHORT
                                     : TYPE_BYTE,
                        (Value){.bits = *pattern});
            next += width;
        }
    }
    return size;
}

static inline size_t scan_filling_references(void *slots, UNUSED const void *unused, size_t count,
                                             uint64_t *element) {
    for (size_t i = 0; i < count; i++)
        barrier_store((Ref *)slots + i, *(const Ref *)element);
    return count;
}

static Value fill(JavaThread *thread, const Value *array, int32_t start, int32_t end, Value *element) {
    if (!array_holds(array->ref, start, (int64_t)end - start))
        return INTRINSIC_DECLINED;
    const Class *class = ref_class(array->ref);
    Run run = run_at(array, start, class->element_shift);
    if (class->layout == LAYOUT_REFERENCE_ARRAY) {
        if (element->ref && !object_is_instance(element->ref, class->component))
            return INTRINSIC_DECLINED;
        scan(thread, scan_filling_references, run, run, end - start,
             &element->bits); // a root, so it is kept current
        return VALUE_VOID;
    }
    uint64_t all_ones = UINT64_MAX >> (64 - (8 << run.shift));
    static const uint64_t repeaters[] = {0x0101010101010101, 0x0001000100010001, 0x0000000100000001, 1};
    uint64_t pattern = (element->bits & all_ones) * repeaters[run.shift];
    run.shift = BYTES;
    scan(thread, scan_filling, run, run, (size_t)(end - start) << class->element_shift, &pattern);
    return VALUE_VOID;
}

BUILTIN(fill_all) {
    return fill(thread, arguments, 0, arguments[0].ref ? array_length(arguments[0].ref) : 0, &arguments[1]);
}

BUILTIN(fill_range) {
    return fill(thread, arguments, arguments[1].i, arguments[2].i, &arguments[3]);
}

static Value copy(JavaThread *thread, const Value *original, int32_t start, int64_t length, Class *class) {
    if (!array_holds(original->ref, start, 0) || length < 0)
        return INTRINSIC_DECLINED;
    int32_t count = MIN((int32_t)length, array_length(original->ref) - start);
    Handle result = handle_new(thread, allocate_array(thread, class, (int32_t)length));
    if (*result)
        array_copy(thread, &original->ref, start, result, 0, count);
    return value_ref(*result);
}

// (T[] original, int length), for any T.
BUILTIN(copy_of) {
    return copy(thread, arguments, 0, arguments[1].i, arguments[0].ref ? ref_class(arguments[0].ref) : NULL);
}

// (T[] original, int start, int end)
BUILTIN(copy_of_range) {
    return copy(thread, arguments, arguments[1].i, (int64_t)arguments[2].i - arguments[1].i,
                arguments[0].ref ? ref_class(arguments[0].ref) : NULL);
}

// `copy` for short arrays, when that needs no collection.
static Value copy_quickly(Ref original, int32_t start, int64_t length) {
    if (!array_holds(original, start, 0) || (uint64_t)length > ARRAY_SHORT_LENGTH)
        return INTRINSIC_DECLINED;
    Ref result = array_copy_of_short(original, (size_t)start, (uint32_t)length);
    return result ? value_ref(result) : INTRINSIC_DECLINED;
}

BUILTIN(copy_of_leaf) {
    return copy_quickly(arguments[0].ref, 0, arguments[1].i);
}

BUILTIN(copy_of_range_leaf) {
    return copy_quickly(arguments[0].ref, arguments[1].i, (int64_t)arguments[2].i - arguments[1].i);
}

LEAF_IF(vectorized_mismatch, arguments[6].i <= ARRAY_SHORT_LENGTH)
LEAF_IF(equals, array_is_short(arguments[0].ref))
LEAF_IF(fill_all, array_is_short(arguments[0].ref))
LEAF_IF(fill_range, (int64_t)arguments[2].i - arguments[1].i <= ARRAY_SHORT_LENGTH)

#define LEAVES(Name, type, descriptor, ...) ANY_ELEMENT_WITH(descriptor, _leaf)
#define INTRINSICS(Name, type, descriptor, ...) ANY_ELEMENT_WITH(descriptor, )
#define ANY_ELEMENT_WITH(descriptor, suffix)                                \
    {"fill", "([" descriptor descriptor ")V", fill_all##suffix},            \
        {"fill", "([" descriptor "II" descriptor ")V", fill_range##suffix}, \
        {"copyOf", "([" descriptor "I)[" descriptor, copy_of##suffix},      \
        {"copyOfRange", "([" descriptor "II)[" descriptor, copy_of_range##suffix},

// clang-format off
static const Builtin arrays_intrinsics[] = {
    ACCESSOR_TYPES_AND(INTRINSICS, Object)
    {"equals", "([B[B)Z", equals},
    {"equals", "([C[C)Z", equals},
    {"equals", "([S[S)Z", equals},
    {"equals", "([I[I)Z", equals},
    {"equals", "([J[J)Z", equals},
    {"hashCode", "([B)I", hash_bytes},
    {"hashCode", "([C)I", hash_chars},
    {"hashCode", "([I)I", hash_ints},
    {0},
};

static const Builtin arrays_leaves[] = {
    ACCESSOR_TYPES_AND(LEAVES, Object)
    {"equals", "([B[B)Z", equals_leaf},
    {"equals", "([I[I)Z", equals_leaf},
    {0},
};
// clang-format on

static const Builtin support_leaves[] = {
    {"vectorizedMismatch", "(" J_OBJECT "J" J_OBJECT "JII)I", vectorized_mismatch_leaf}, {0}};

static const Builtin support_intrinsics[] = {
    {"vectorizedMismatch", "(" J_OBJECT "J" J_OBJECT "JII)I", vectorized_mismatch},
    {0},
};

void array_intrinsics_start(void) {
    leaves_register("java/util/Arrays", arrays_leaves);
    leaves_register("jdk/internal/util/ArraysSupport", support_leaves);
    intrinsics_register("java/util/Arrays", arrays_intrinsics);
    intrinsics_register("jdk/internal/util/ArraysSupport", support_intrinsics);
}
