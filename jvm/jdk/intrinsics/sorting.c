// Arrays.sort for ints, longs, floats and doubles. Equal numbers cannot be told apart, so any algorithm gives
// the JDK's result. This one sorts by one byte at a time, from the lowest, between the array and a buffer.
#include "jvm/jdk/intrinsics/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_VALUES = 256, INSERTION_LIMIT = 48 };

ALWAYS_INLINE uint64_t element_at(const void *elements, size_t index, BasicType type) {
    return type_size(type) == 8 ? ((const uint64_t *)elements)[index] : ((const uint32_t *)elements)[index];
}

ALWAYS_INLINE void set_element(void *elements, size_t index, uint64_t bits, BasicType type) {
    if (type_size(type) == 8)
        ((uint64_t *)elements)[index] = bits;
    else
        ((uint32_t *)elements)[index] = bits;
}

// An unsigned number in the order of Java's sort, in which -0.0 comes before 0.0, and NaN last.
ALWAYS_INLINE uint64_t key_of(uint64_t bits, BasicType type) {
    uint64_t sign = UINT64_C(1) << (8 * type_size(type) - 1), all = 2 * sign - 1;
    if (type == TYPE_INT || type == TYPE_LONG)
        return bits ^ sign;
    if (type == TYPE_FLOAT ? isnan((Value){bits}.f) : isnan((Value){bits}.d))
        return all;
    return bits ^ (bits & sign ? all : sign);
}

ALWAYS_INLINE void sort_by_insertion(void *elements, size_t count, BasicType type) {
    for (size_t i = 1, place; i < count; i++) {
        uint64_t bits = element_at(elements, i, type);
        for (place = i; place > 0 && key_of(element_at(elements, place - 1, type), type) > key_of(bits, type);
             place--)
            set_element(elements, place, element_at(elements, place - 1, type), type);
        set_element(elements, place, bits, type);
    }
}

ALWAYS_INLINE uint8_t digit_of(uint64_t bits, unsigned digit, BasicType type) {
    return key_of(bits, type) >> 8 * digit;
}

// Returns false, having moved nothing, if this digit is the same in all. A thread that writes to the array
// meanwhile may spoil the order, but cannot make this write outside the range.
ALWAYS_INLINE bool distribute(JavaThread *thread, Run to, Run from, size_t count, unsigned digit,
                              BasicType type) {
    uint32_t places[DIGIT_VALUES] = {0};
    for (size_t i = 0; i < count; java_thread_poll(thread)) {
        const void *elements = run_address(from, 0);
        for (size_t end = MIN(count, i + UNITS_BETWEEN_POLLS); i < end; i++)
            places[digit_of(element_at(elements, i, type), digit, type)]++;
    }
    for (uint32_t value = 0, place = 0; value < DIGIT_VALUES; value++) {
        uint32_t occurrences = places[value];
        if (occurrences == count)
            return false;
        places[value] = place;
        place += occurrences;
    }
    for (size_t i = 0; i < count; java_thread_poll(thread)) {
        void *elements = run_address(from, 0), *sorted = run_address(to, 0);
        for (size_t end = MIN(count, i + UNITS_BETWEEN_POLLS); i < end; i++) {
            uint64_t bits = element_at(elements, i, type), place = places[digit_of(bits, digit, type)]++;
            set_element(sorted, MIN(place, count - 1), bits, type);
        }
    }
    return true;
}

// DualPivotQuicksort.sort(array, int parallelism, int start, int end)
ALWAYS_INLINE Value sort(JavaThread *thread, const Value *arguments, BasicType type) {
    int64_t count = (int64_t)arguments[3].i - arguments[2].i;
    if (arguments[1].i > 1 || !array_holds(arguments[0].ref, arguments[2].i, count))
        return INTRINSIC_DECLINED;
    Run array = run_at(arguments, arguments[2].i, type_size(type) == 8 ? LONGS : INTS);
    if (count <= (int64_t)INSERTION_LIMIT * type_size(type) / 4) {
        sort_by_insertion(run_address(array, 0), count, type);
        return VALUE_VOID;
    }
    void *memory = malloc(count * type_size(type));
    if (!memory)
        return INTRINSIC_DECLINED;
    Run runs[] = {array, {&(const Ref){0}, (uintptr_t)memory, array.shift}};
    bool is_in_buffer = false;
    for (unsigned digit = 0; digit < type_size(type); digit++)
        is_in_buffer ^= distribute(thread, runs[!is_in_buffer], runs[is_in_buffer], count, digit, type);
    if (is_in_buffer)
        run_copy(thread, runs[0], runs[1], count);
    free(memory);
    return VALUE_VOID;
}

#define SORTED_TYPES(X) X(TYPE_INT, "I") X(TYPE_LONG, "J") X(TYPE_FLOAT, "F") X(TYPE_DOUBLE, "D")

#define X(type, descriptor)                   \
    BUILTIN(sort_##type) {                    \
        return sort(thread, arguments, type); \
    }
SORTED_TYPES(X)
#undef X

static const Builtin sorting_intrinsics[] = {
#define X(type, descriptor) {"sort", "([" descriptor "III)V", sort_##type},
    SORTED_TYPES(X)
#undef X
        {0},
};

void sorting_intrinsics_start(void) {
    intrinsics_register("java/util/DualPivotQuicksort", sorting_intrinsics);
}
