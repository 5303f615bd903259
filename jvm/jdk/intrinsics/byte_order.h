// Changing the order of a vector's bytes, for code that has found SSSE3 among the processor's features.
#pragma once

#include "jvm/runtime/vectors.h"

#include <tmmintrin.h>

__attribute__((target("ssse3"))) ALWAYS_INLINE Vector vector_reversed(Vector bytes) {
    return _mm_shuffle_epi8(bytes, _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
}

__attribute__((target("ssse3"))) ALWAYS_INLINE Vector vector_big_endian_ints(Vector bytes) {
    return _mm_shuffle_epi8(bytes, _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12));
}
