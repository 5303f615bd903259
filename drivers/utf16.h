// UTF-16, as FAT's names and Windows's text files have it (RFC 2781).
#pragma once

#include "kernel/utf8.h"

enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, FIRST_SUPPLEMENTARY = 0x10000 };
enum { SURROGATE_BITS = 10, SURROGATE_MASK = (1 << SURROGATE_BITS) - 1 };

// Returns how many of the two units the character takes. Half a pair gives REPLACEMENT_CHARACTER.
static inline size_t utf16_decode(uint16_t unit, uint16_t next, uint32_t *character) {
    unsigned kind = unit & ~SURROGATE_MASK;
    if (kind == HIGH_SURROGATES && (next & ~SURROGATE_MASK) == LOW_SURROGATES) {
        *character =
            FIRST_SUPPLEMENTARY + ((unit & SURROGATE_MASK) << SURROGATE_BITS | (next & SURROGATE_MASK));
        return 2;
    }
    *character = kind == HIGH_SURROGATES || kind == LOW_SURROGATES ? REPLACEMENT_CHARACTER : unit;
    return 1;
}

// Returns the number of units.
static inline size_t utf16_encode(uint32_t character, uint16_t units[2]) {
    if (character < FIRST_SUPPLEMENTARY) {
        units[0] = character;
        return 1;
    }
    units[0] = HIGH_SURROGATES + ((character - FIRST_SUPPLEMENTARY) >> SURROGATE_BITS);
    units[1] = LOW_SURROGATES + (character & SURROGATE_MASK);
    return 2;
}
