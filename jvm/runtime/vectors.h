// The loops of vector_loops.h: inline with SSE2, and for long inputs with AVX2 where that is faster.
#pragma once

#include "jvm/runtime/vectors_avx2.h"

#include <emmintrin.h>

typedef __m128i Vector;
#define LANES(operation) _mm_##operation
#define BITS(operation) _mm_##operation##_si128

ALWAYS_INLINE Vector vector_widen(const void *bytes) {
    return _mm_unpacklo_epi8(_mm_loadl_epi64(bytes), _mm_setzero_si128());
}

ALWAYS_INLINE void vector_narrow(void *bytes, Vector units) {
    _mm_storel_epi64(bytes, _mm_packus_epi16(units, units));
}

#include "jvm/runtime/vector_loops.h"

#define X(name)                                                                                            \
    ALWAYS_INLINE size_t vectors_##name(void *first, const void *second, size_t count, uint64_t operand) { \
        size_t index =                                                                                     \
            count >= vectors_avx2_threshold ? vectors_avx2_##name(first, second, count, operand) : 0;      \
        return loop_##name(first, second, index, count, operand);                                          \
    }
VECTOR_LOOPS(X)
#undef X

// Unlike memmove, it never splits an aligned element between two instructions.
static inline void vectors_moving(char *to, const char *from, size_t size) {
    if (size >= vectors_avx2_threshold)
        vectors_avx2_moving(to, from, size);
    else
        loop_moving(to, from, size);
}
