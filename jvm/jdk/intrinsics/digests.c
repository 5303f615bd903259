// The compression functions of MD5 (RFC 1321), SHA-1 and SHA-2 (FIPS 180-4). Each takes (byte[] input, int
// offset), and folds one block into the digest's `state`.
#include "jvm/jdk/intrinsics/intrinsics.h"
#include "jvm/jdk/intrinsics/sha_instructions.h"
#include "jvm/jni/values.h"
#include "jvm/runtime/features.h"

#include <math.h>

#define STATE(c_type, class) ARRAY_ELEMENTS(c_type, GET_REF(arguments[0].ref, class, state))
#define CONSTANTS(c_type, class) \
    ARRAY_ELEMENTS(c_type, GET_REF(*LOADED_CLASS(class)->mirror, class, ROUND_CONSTS))
#define ROTATE_RIGHT(word, bits) ((word) >> (bits) | (word) << (8 * sizeof(word) - (bits)))

static inline const void *block_of(const Value *arguments, int32_t size) {
    Ref input = arguments[1].ref;
    return array_holds(input, arguments[2].i, size) ? ARRAY_ELEMENTS(uint8_t, input) + arguments[2].i : NULL;
}

static const uint32_t *md5_constants(void) {
    static uint32_t sines[64];
    // Threads that race here store the same values, and the first element is stored last.
    if (!__atomic_load_n(&sines[0], __ATOMIC_ACQUIRE))
        for (int i = COUNT_OF(sines) - 1; i >= 0; i--)
            __atomic_store_n(&sines[i], (uint32_t)(fabs(sin(i + 1)) * 0x1p32), __ATOMIC_RELEASE);
    return sines;
}

BUILTIN(md5) {
    static const uint8_t rotations[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    const Unaligned32 *block = block_of(arguments, 64);
    if (!block)
        return INTRINSIC_DECLINED;
    const uint32_t *constants = md5_constants();
    uint32_t *state = STATE(uint32_t, MD5), a = state[0], b = state[1], c = state[2], d = state[3];
#pragma GCC unroll 64
    for (unsigned i = 0; i < 64; i++) {
        uint32_t mixes[] = {(b & c) | (~b & d), (b & d) | (c & ~d), b ^ c ^ d, c ^ (b | ~d)};
        unsigned indexes[] = {i, 5 * i + 1, 3 * i + 5, 7 * i}, round = i / 16;
        uint32_t sum = a + mixes[round] + constants[i] + block[indexes[round] % 16];
        a = d, d = c, c = b;
        b += ROTATE_RIGHT(sum, 32 - rotations[round][i % 4]);
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    return VALUE_VOID;
}

BUILTIN(sha1) {
    static const uint32_t constants[] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    const Unaligned32 *block = block_of(arguments, 64);
    if (!block)
        return INTRINSIC_DECLINED;
    uint32_t *state = STATE(uint32_t, SHA), w[80];
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
#pragma GCC unroll 80
    for (unsigned t = 0; t < 80; t++) {
        w[t] = t < 16 ? __builtin_bswap32(block[t])
                      : ROTATE_RIGHT(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 31);
        uint32_t mix = t < 20 ? (b & c) ^ (~b & d) : t / 20 == 2 ? (b & c) ^ (b & d) ^ (c & d) : b ^ c ^ d;
        uint32_t sum = ROTATE_RIGHT(a, 27) + mix + e + constants[t / 20] + w[t];
        e = d, d = c, c = ROTATE_RIGHT(b, 2), b = a, a = sum;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
    return VALUE_VOID;
}

// The standard's upper-case and lower-case sigma functions.
#define ROTATIONS(word, first, second, third) \
    (ROTATE_RIGHT(word, first) ^ ROTATE_RIGHT(word, second) ^ ROTATE_RIGHT(word, third))
#define ROTATIONS_AND_SHIFT(word, first, second, shift) \
    (ROTATE_RIGHT(word, first) ^ ROTATE_RIGHT(word, second) ^ (word) >> (shift))

// SHA-256 and SHA-512 differ in their words, their rounds and these amounts. The constants are the JDK's.
#define DEFINE_SHA2(name, class, bits, rounds, ...)                                                       \
    BUILTIN(name) {                                                                                       \
        static const uint8_t n[4][3] = {__VA_ARGS__};                                                     \
        typedef uint##bits##_t Word;                                                                      \
        const Unaligned##bits *block = block_of(arguments, 16 * sizeof(Word));                            \
        if (!block)                                                                                       \
            return INTRINSIC_DECLINED;                                                                    \
        const Word *constants = CONSTANTS(Word, class);                                                   \
        Word *state = STATE(Word, class), w[rounds];                                                      \
        Word a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5],          \
             g = state[6], h = state[7];                                                                  \
        _Pragma("GCC unroll 16") for (unsigned t = 0; t < (rounds); t++) {                                \
            w[t] = t < 16 ? __builtin_bswap##bits(block[t])                                               \
                          : ROTATIONS_AND_SHIFT(w[t - 2], n[3][0], n[3][1], n[3][2]) + w[t - 7] +         \
                                ROTATIONS_AND_SHIFT(w[t - 15], n[2][0], n[2][1], n[2][2]) + w[t - 16];    \
            Word t1 =                                                                                     \
                h + ROTATIONS(e, n[1][0], n[1][1], n[1][2]) + ((e & f) ^ (~e & g)) + constants[t] + w[t]; \
            Word t2 = ROTATIONS(a, n[0][0], n[0][1], n[0][2]) + ((a & b) ^ (a & c) ^ (b & c));            \
            h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;                            \
        }                                                                                                 \
        state[0] += a, state[1] += b, state[2] += c, state[3] += d;                                       \
        state[4] += e, state[5] += f, state[6] += g, state[7] += h;                                       \
        return VALUE_VOID;                                                                                \
    }
DEFINE_SHA2(sha256, SHA2, 32, 64, {2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10})
DEFINE_SHA2(sha512, SHA5, 64, 80, {28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6})

BUILTIN(sha1_by_instructions) {
    const void *block = block_of(arguments, 64);
    if (block)
        sha_instructions_sha1(STATE(uint32_t, SHA), block);
    return block ? VALUE_VOID : INTRINSIC_DECLINED;
}

BUILTIN(sha256_by_instructions) {
    const void *block = block_of(arguments, 64);
    if (block)
        sha_instructions_sha256(STATE(uint32_t, SHA2), block, CONSTANTS(uint32_t, SHA2));
    return block ? VALUE_VOID : INTRINSIC_DECLINED;
}

#define REGISTER(class, function)                                                    \
    do {                                                                             \
        static const Builtin table[] = {{"implCompress0", "([BI)V", function}, {0}}; \
        intrinsics_register_as_leaves("sun/security/provider/" #class, table);       \
    } while (0)

void digest_intrinsics_start(void) {
    REGISTER(MD5, md5);
    REGISTER(SHA5, sha512);
    if (processor_features().sha) {
        REGISTER(SHA, sha1_by_instructions);
        REGISTER(SHA2, sha256_by_instructions);
    } else {
        REGISTER(SHA, sha1);
        REGISTER(SHA2, sha256);
    }
}
