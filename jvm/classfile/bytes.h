// Runs of class-file bytes, and the big-endian numbers in them.
#pragma once

#include "kernel/base.h"

typedef struct {
    const uint8_t *data; // NULL if the attribute is absent
    uint32_t length;
} Bytes;

static inline uint16_t bytes_u2(const uint8_t *at) {
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t bytes_u4(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

// Whether every byte is from 1 to 127, and so means the same in Latin-1 and in both kinds of UTF-8.
static inline bool bytes_are_plain(const void *text, size_t size) {
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    const uint8_t *bytes = text;
    uint64_t high_bits = 0, word;
    for (size_t i = 0; i < size && size < sizeof word; i++)
        high_bits |= (uint8_t)(bytes[i] | (bytes[i] - 1));
    for (size_t i = 0; i < size && size >= sizeof word; i += sizeof word) {
        __builtin_memcpy(&word, bytes + MIN(i, size - sizeof word), sizeof word); // the last may overlap
        high_bits |= word | (word - ones);
    }
    return !(high_bits & ones << 7);
}

// The `index`th u2 of an attribute's body. In a counted list, such as NestMembers, number 0 is the count.
static inline uint16_t bytes_u2_at(Bytes body, size_t index) {
    return bytes_u2(body.data + 2 * index);
}
