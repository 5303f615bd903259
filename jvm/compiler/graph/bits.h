// Sets of small numbers, as arrays of words.
#pragma once

#include "kernel/base.h"

static inline bool bit_is_set(const uint32_t *bits, uint32_t index) {
    return bits[index / 32] >> index % 32 & 1;
}

static inline void bit_set(uint32_t *bits, uint32_t index) {
    bits[index / 32] |= 1U << index % 32;
}

static inline void bit_clear(uint32_t *bits, uint32_t index) {
    bits[index / 32] &= ~(1U << index % 32);
}

// The first set bit from `index` on, or a number beyond the `words`.
static inline uint32_t bit_next(const uint32_t *bits, uint32_t words, uint32_t index) {
    for (; index / 32 < words; index = (index | 31) + 1)
        if (bits[index / 32] >> index % 32)
            return index + (uint32_t)__builtin_ctz(bits[index / 32] >> index % 32);
    return index;
}

#define FOR_EACH_BIT(index, bits, words)                                \
    for (uint32_t index = bit_next(bits, words, 0); index < (words)*32; \
         index = bit_next(bits, words, index + 1))
