// Loops over arrays: a vector at a time, and with safepoints between the parts of a long one.
#pragma once

#include "jvm/jdk/intrinsics/intrinsics.h"
#include "jvm/jni/values.h"
#include "jvm/runtime/vectors.h"
#include "kernel/virtual.h"

enum { BYTES = 0, CHARS = 1, INTS = 2, LONGS = 3 }; // shifts

// Units of 1 << `shift` bytes in an object that may move, or outside the heap if the object is null.
typedef struct {
    const Ref *object;
    size_t offset;
    unsigned shift;
} Run;

static inline Run run_at(const Value *array, size_t index, unsigned shift) {
    return (Run){&array->ref, array_base_offset(1 << shift) + (index << shift), shift};
}

static inline void *run_address(Run run, size_t index) {
    return (void *)((uintptr_t)ref_object(*run.object) + run.offset + (index << run.shift));
}

// Works on up to `count` units, and returns how many it got through.
typedef size_t Scanner(void *first, const void *second, size_t count, uint64_t *state);

ALWAYS_INLINE size_t scan(JavaThread *thread, Scanner *scanner, Run first, Run second, size_t count,
                          uint64_t *state) {
    for (size_t done = 0;; java_thread_poll(thread)) {
        size_t part = MIN(count - done, UNITS_BETWEEN_POLLS);
        size_t passed = scanner(run_address(first, done), run_address(second, done), part, state);
        done += passed;
        if (LIKELY(done == count || passed < part))
            return done;
    }
}

// A short run is read as one whole vector, where that stays on its page, to save a loop that is mispredicted.
static inline bool can_read_vector(const void *address) {
    return (uintptr_t)address % SMALL_PAGE_SIZE - 1 < SMALL_PAGE_SIZE - VECTOR_SIZE;
}

// The first of the `count` bytes, no more than a vector has, whose bit is set; or `count`.
static inline size_t first_marked(uint32_t marks, size_t count) {
    return (size_t)__builtin_ctz(marks | 1U << count);
}

// Passes equal bytes.
static inline size_t scan_equal(void *first, const void *second, size_t count, UNUSED uint64_t *state) {
    const uint8_t *a = first, *b = second;
    size_t i = vectors_equal_bytes(first, second, count, 0);
    if (LIKELY(can_read_vector(a + i) && can_read_vector(b + i)))
        return i + first_marked(~vector_signs(_mm_cmpeq_epi8(vector_at(a, i), vector_at(b, i))),
                                MIN(count - i, VECTOR_SIZE));
    while (i < count && a[i] == b[i])
        i++;
    return i;
}

// The index of the first unit that differs, or `count`.
ALWAYS_INLINE size_t run_mismatch(JavaThread *thread, Run first, Run second, size_t count) {
    unsigned shift = first.shift;
    first.shift = second.shift = BYTES;
    return scan(thread, scan_equal, first, second, count << shift, NULL) >> shift;
}

static inline size_t scan_copying(void *to, const void *from, size_t size, UNUSED uint64_t *state) {
    __builtin_memcpy(to, from, size);
    return size;
}

// The runs do not overlap.
static inline void run_copy(JavaThread *thread, Run to, Run from, size_t count) {
    size_t size = count << to.shift;
    to.shift = from.shift = BYTES;
    scan(thread, scan_copying, to, from, size, NULL);
}

// Folds units into `*state` by Java's rule for hashes, hash = 31 * hash + unit, four steps at once.
#define DEFINE_HASH_SCANNER(name, c_type)                                                                 \
    static inline size_t name(UNUSED void *unused, const void *elements, size_t count, uint64_t *state) { \
        const c_type *units = elements;                                                                   \
        uint32_t hash = *state;                                                                           \
        size_t i = 0;                                                                                     \
        for (; i + 4 <= count; i += 4)                                                                    \
            hash = hash * (31 * 31 * 31 * 31) + (units[i] * (31 * 31 * 31) + units[i + 1] * (31 * 31) +   \
                                                 units[i + 2] * 31 + units[i + 3]);                       \
        for (; i < count; i++)                                                                            \
            hash = hash * 31 + units[i];                                                                  \
        *state = hash;                                                                                    \
        return count;                                                                                     \
    }
DEFINE_HASH_SCANNER(scan_hash_unsigned_bytes, uint8_t)
DEFINE_HASH_SCANNER(scan_hash_bytes, int8_t)
DEFINE_HASH_SCANNER(scan_hash_chars, uint16_t)
DEFINE_HASH_SCANNER(scan_hash_ints, int32_t)

ALWAYS_INLINE Value run_hash(JavaThread *thread, Scanner *scanner, Run run, size_t count, uint64_t hash) {
    scan(thread, scanner, run, run, count, &hash);
    return value_int((int32_t)hash);
}
