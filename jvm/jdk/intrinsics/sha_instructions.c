// The instructions work on four words of the message schedule at once, of which the last sixteen are kept.
#include "jvm/jdk/intrinsics/sha_instructions.h"

#include "jvm/jdk/intrinsics/byte_order.h"

#include <immintrin.h>

#define USES_SHA __attribute__((target("sha,sse4.1")))
#define EARLIER(steps) words[(step - (steps)) % 4]

enum { REVERSED_WORDS = 0x1b, UPPER_HALF = 0x0e }; // orders for a shuffle

USES_SHA ALWAYS_INLINE Vector four_sha1_rounds(Vector abcd, Vector words, unsigned stage) {
    switch (stage) {
    case 0: return _mm_sha1rnds4_epu32(abcd, words, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, words, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, words, 2);
    default: return _mm_sha1rnds4_epu32(abcd, words, 3);
    }
}

// The first word is in the highest lane. The `e` of each step follows from the `a` of the one before.
USES_SHA void sha_instructions_sha1(uint32_t *state, const void *block) {
    const Vector first_abcd = _mm_shuffle_epi32(vector_at(state, 0), REVERSED_WORDS);
    const Vector first_e = _mm_set_epi32((int32_t)state[4], 0, 0, 0);
    Vector abcd = first_abcd, before = abcd, words[4];
#pragma GCC unroll 20
    for (size_t step = 0; step < 20; step++) {
        words[step % 4] =
            step < 4
                ? vector_reversed(vector_at(block, step * VECTOR_SIZE))
                : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(EARLIER(4), EARLIER(3)) ^ EARLIER(2), EARLIER(1));
        Vector with_e =
            step ? _mm_sha1nexte_epu32(before, words[step % 4]) : _mm_add_epi32(first_e, words[0]);
        before = abcd;
        abcd = four_sha1_rounds(abcd, with_e, step / 5);
    }
    vector_put(state, 0, _mm_shuffle_epi32(_mm_add_epi32(abcd, first_abcd), REVERSED_WORDS));
    state[4] = (uint32_t)_mm_extract_epi32(_mm_sha1nexte_epu32(before, first_e), 3);
}

// Two rounds make the old a, b, e and f the new c, d, g and h, so the two vectors take turns.
USES_SHA void sha_instructions_sha256(uint32_t *state, const void *block, const uint32_t *constants) {
    const Vector dcba = _mm_shuffle_epi32(vector_at(state, 0), REVERSED_WORDS);
    const Vector hgfe = _mm_shuffle_epi32(vector_at(state, VECTOR_SIZE), REVERSED_WORDS);
    const Vector first_feba = _mm_unpackhi_epi64(hgfe, dcba), first_hgdc = _mm_unpacklo_epi64(hgfe, dcba);
    Vector feba = first_feba, hgdc = first_hgdc, words[4];
#pragma GCC unroll 16
    for (size_t step = 0; step < 16; step++) {
        words[step % 4] = step < 4
                              ? vector_big_endian_ints(vector_at(block, step * VECTOR_SIZE))
                              : _mm_sha256msg2_epu32(
                                    _mm_add_epi32(_mm_sha256msg1_epu32(EARLIER(4), EARLIER(3)),
                                                  _mm_alignr_epi8(EARLIER(1), EARLIER(2), sizeof(uint32_t))),
                                    EARLIER(1));
        Vector sums = _mm_add_epi32(words[step % 4], vector_at(constants, step * VECTOR_SIZE));
        hgdc = _mm_sha256rnds2_epu32(hgdc, feba, sums);
        feba = _mm_sha256rnds2_epu32(feba, hgdc, _mm_shuffle_epi32(sums, UPPER_HALF));
    }
    feba = _mm_add_epi32(feba, first_feba);
    hgdc = _mm_add_epi32(hgdc, first_hgdc);
    vector_put(state, 0, _mm_shuffle_epi32(_mm_unpackhi_epi64(hgdc, feba), REVERSED_WORDS));
    vector_put(state, VECTOR_SIZE, _mm_shuffle_epi32(_mm_unpacklo_epi64(hgdc, feba), REVERSED_WORDS));
}
