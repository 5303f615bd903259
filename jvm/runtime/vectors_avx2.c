#include "jvm/runtime/vectors_avx2.h"

#include "jvm/runtime/features.h"

#include <immintrin.h>

// Below this, a call costs more than the width gains.
enum { SHORTEST_FOR_AVX2 = 128 };

size_t vectors_avx2_threshold = SIZE_MAX;

void vectors_start(void) {
    if (processor_features().avx2)
        vectors_avx2_threshold = SHORTEST_FOR_AVX2;
}

#pragma GCC target("avx2")

typedef __m256i Vector;
#define LANES(operation) _mm256_##operation
#define BITS(operation) _mm256_##operation##_si256

ALWAYS_INLINE Vector vector_widen(const void *bytes) {
    return _mm256_cvtepu8_epi16(_mm_loadu_si128(bytes));
}

ALWAYS_INLINE void vector_narrow(void *bytes, Vector units) {
    _mm_storeu_si128(bytes,
                     _mm_packus_epi16(_mm256_castsi256_si128(units), _mm256_extracti128_si256(units, 1)));
}

#include "jvm/runtime/vector_loops.h"

#define X(name)                                                                                   \
    size_t vectors_avx2_##name(void *first, const void *second, size_t count, uint64_t operand) { \
        return loop_##name(first, second, 0, count, operand);                                     \
    }
VECTOR_LOOPS(X)
#undef X

void vectors_avx2_moving(char *to, const char *from, size_t size) {
    loop_moving(to, from, size);
}
