#include "kernel/chacha.h"

#include <string.h>

static void mix(uint32_t *sum, uint32_t addend, uint32_t *rotated, unsigned distance) {
    *sum += addend;
    *rotated ^= *sum;
    *rotated = *rotated << distance | *rotated >> (32 - distance);
}

static void quarter_round(uint32_t *a, uint32_t *b, uint32_t *c, uint32_t *d) {
    mix(a, *b, d, 16);
    mix(c, *d, b, 12);
    mix(a, *b, d, 8);
    mix(c, *d, b, 7);
}

void chacha_block(const uint32_t key[CHACHA_KEY_WORDS], const uint32_t position[CHACHA_POSITION_WORDS],
                  uint32_t block[CHACHA_BLOCK_WORDS]) {
    uint32_t initial[CHACHA_BLOCK_WORDS] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    memcpy(initial + 4, key, CHACHA_KEY_WORDS * sizeof *key);
    memcpy(initial + 12, position, CHACHA_POSITION_WORDS * sizeof *position);
    memcpy(block, initial, sizeof initial);
    // Even rounds work down the columns, and odd ones along the diagonals.
    for (unsigned round = 0; round < 20; round++)
        for (unsigned i = 0, slant = round % 2; i < 4; i++)
            quarter_round(&block[i], &block[4 + (i + slant) % 4], &block[8 + (i + 2 * slant) % 4],
                          &block[12 + (i + 3 * slant) % 4]);
    for (unsigned i = 0; i < CHACHA_BLOCK_WORDS; i++)
        block[i] += initial[i];
}
