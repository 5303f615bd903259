// The loops behind copying, filling, comparing and searching, for any width of vector. vectors.h includes
// this for SSE2, and vectors_avx2.c for AVX2. Each first defines:
//
//   Vector, LANES(operation), BITS(operation)   the type, and the names of its intrinsics
//   vector_widen, vector_narrow                 between half a vector of bytes and a vector of 16-bit units
//
// A VectorLoop starts at unit `index`, and works on whole vectors only. It returns the index from which its
// caller is to go on: that of the units left over, or one at or shortly before the unit that stopped it.
#pragma once

enum { VECTOR_SIZE = sizeof(Vector), VECTOR_CHARS = VECTOR_SIZE / 2, VECTOR_PAIR = 2 * VECTOR_SIZE };
#define ALL_LANES (UINT32_MAX >> (32 - VECTOR_SIZE))

#define VECTOR_LOOP(name)                                                                         \
    ALWAYS_INLINE size_t loop_##name(UNUSED void *first, UNUSED const void *second, size_t index, \
                                     size_t count, UNUSED uint64_t operand)

ALWAYS_INLINE Vector vector_at(const void *address, size_t offset) {
    return BITS(loadu)((const Vector *)((const char *)address + offset));
}

ALWAYS_INLINE void vector_put(void *address, size_t offset, Vector vector) {
    BITS(storeu)((Vector *)((char *)address + offset), vector);
}

// The top bit of each byte.
ALWAYS_INLINE uint32_t vector_signs(Vector vector) {
    return (uint32_t)LANES(movemask_epi8)(vector);
}

VECTOR_LOOP(equal_bytes) {
    for (; index + VECTOR_SIZE <= count; index += VECTOR_SIZE) {
        uint32_t equal = vector_signs(LANES(cmpeq_epi8)(vector_at(first, index), vector_at(second, index)));
        if (equal != ALL_LANES)
            return index + __builtin_ctz(~equal);
    }
    return index;
}

// These two pass the units of `second` that differ from `operand`.
VECTOR_LOOP(other_bytes) {
    for (Vector wanted = LANES(set1_epi8)((char)operand); index + VECTOR_SIZE <= count;
         index += VECTOR_SIZE) {
        uint32_t found = vector_signs(LANES(cmpeq_epi8)(vector_at(second, index), wanted));
        if (found)
            return index + __builtin_ctz(found);
    }
    return index;
}

VECTOR_LOOP(other_chars) {
    for (Vector wanted = LANES(set1_epi16)((int16_t)operand); index + VECTOR_CHARS <= count;
         index += VECTOR_CHARS) {
        uint32_t found = vector_signs(LANES(cmpeq_epi16)(vector_at(second, 2 * index), wanted));
        if (found)
            return index + __builtin_ctz(found) / 2;
    }
    return index;
}

VECTOR_LOOP(ascii) {
    while (index + VECTOR_SIZE <= count && !vector_signs(vector_at(second, index)))
        index += VECTOR_SIZE;
    return index;
}

VECTOR_LOOP(widening) {
    for (; index + VECTOR_CHARS <= count; index += VECTOR_CHARS)
        vector_put(first, 2 * index, vector_widen((const char *)second + index));
    return index;
}

// Stops at a character above `operand`, which is one less than a power of two.
VECTOR_LOOP(narrowing) {
    for (Vector low_bits = LANES(set1_epi16)((int16_t)operand); index + VECTOR_CHARS <= count;
         index += VECTOR_CHARS) {
        Vector units = vector_at(second, 2 * index);
        if (vector_signs(LANES(cmpeq_epi16)(BITS(and)(units, low_bits), units)) != ALL_LANES)
            break;
        vector_narrow((char *)first + index, units);
    }
    return index;
}

// Counts bytes. `operand` repeats an element, and elements are aligned, so an aligned vector holds whole
// ones.
VECTOR_LOOP(filling) {
    Vector pattern = LANES(set1_epi64x)((int64_t)operand);
    if (index + VECTOR_SIZE > count)
        return index;
    vector_put(first, index, pattern);
    index += VECTOR_SIZE - ((uintptr_t)first + index) % VECTOR_SIZE;
    for (; index + VECTOR_PAIR <= count; index += VECTOR_PAIR) {
        vector_put(first, index, pattern);
        vector_put(first, index + VECTOR_SIZE, pattern);
    }
    vector_put(first, MIN(index, count - VECTOR_SIZE), pattern);
    vector_put(first, count - VECTOR_SIZE, pattern);
    return count;
}

// For at least a VECTOR_PAIR of bytes. The ranges may overlap: the ends are loaded first and stored last, and
// the stores between them are aligned.
ALWAYS_INLINE void loop_moving(char *to, const char *from, size_t size) {
    Vector head = vector_at(from, 0);
    Vector tail = vector_at(from, size - VECTOR_PAIR), end = vector_at(from, size - VECTOR_SIZE);
    size_t offset = VECTOR_SIZE - (uintptr_t)to % VECTOR_SIZE, steps = (size - offset) / VECTOR_PAIR;
    bool is_backward = (uintptr_t)to - (uintptr_t)from < size;
    size_t stride = is_backward ? -(size_t)VECTOR_PAIR : VECTOR_PAIR;
    for (offset += is_backward ? (steps - 1) * VECTOR_PAIR : 0; steps > 0; steps--, offset += stride) {
        Vector low = vector_at(from, offset), high = vector_at(from, offset + VECTOR_SIZE);
        vector_put(to, offset, low);
        vector_put(to, offset + VECTOR_SIZE, high);
        __asm__(""); // keeps the compiler from turning the loop into memmove
    }
    vector_put(to, 0, head);
    vector_put(to, size - VECTOR_PAIR, tail);
    vector_put(to, size - VECTOR_SIZE, end);
}
