// AES (FIPS 197), with the JDK's own round keys and tables, and GCM's hash (NIST SP 800-38D).
#include "jvm/jdk/intrinsics/intrinsics.h"
#include "jvm/jni/values.h"

enum { BLOCK_SIZE = 16, COLUMNS = 4 };

#define AES_TABLE(c_type, name) \
    ARRAY_ELEMENTS(c_type, GET_REF(*LOADED_CLASS(AESCrypt)->mirror, AESCrypt, name))

// The byte that ShiftRows brings to this row of this column. `step` is 1 to encrypt, and 3 to decrypt.
ALWAYS_INLINE uint8_t shifted_byte(const uint32_t *state, unsigned column, unsigned row, unsigned step) {
    return state[(column + row * step) % COLUMNS] >> (24 - 8 * row);
}

// `table` does SubBytes and MixColumns for row 0, and rotating its entries serves the other rows.
ALWAYS_INLINE void run_round(uint32_t *state, const uint32_t *table, const uint32_t *key, unsigned step) {
    uint32_t before[COLUMNS] = {state[0], state[1], state[2], state[3]};
#pragma GCC unroll 4
    for (unsigned column = 0; column < COLUMNS; column++) {
        state[column] = key[column];
#pragma GCC unroll 4
        for (unsigned row = 0; row < COLUMNS; row++) {
            uint32_t entry = table[shifted_byte(before, column, row, step)];
            state[column] ^= entry >> 8 * row | entry << (-8 * row & 31);
        }
    }
}

// (byte[] input, int input_offset, byte[] output, int output_offset)
// For decryption, the JDK keeps the key of the last round in front of the others.
ALWAYS_INLINE Value transform(const Value *arguments, bool decrypts, const uint32_t *table,
                              const uint8_t *box) {
    Ref keys = GET_REF(arguments[0].ref, AESCrypt, K);
    if (!keys || !array_holds(arguments[1].ref, arguments[2].i, BLOCK_SIZE) ||
        !array_holds(arguments[3].ref, arguments[4].i, BLOCK_SIZE))
        return INTRINSIC_DECLINED;
    const Unaligned32 *input = (Unaligned32 *)(ARRAY_ELEMENTS(uint8_t, arguments[1].ref) + arguments[2].i);
    uint8_t *output = ARRAY_ELEMENTS(uint8_t, arguments[3].ref) + arguments[4].i;
    const uint32_t *key = ARRAY_ELEMENTS(uint32_t, keys) + (decrypts ? COLUMNS : 0);
    const uint32_t *end = key + array_length(keys) - COLUMNS;
    const uint32_t *last_key = decrypts ? key - COLUMNS : end;
    unsigned step = decrypts ? 3 : 1;
    uint32_t state[COLUMNS];
    for (unsigned column = 0; column < COLUMNS; column++)
        state[column] = __builtin_bswap32(input[column]) ^ key[column];
    while ((key += COLUMNS) < end)
        run_round(state, table, key, step);
#pragma GCC unroll 16
    for (unsigned i = 0; i < BLOCK_SIZE; i++)
        output[i] = box[shifted_byte(state, i / COLUMNS, i % COLUMNS, step)] ^
                    last_key[i / COLUMNS] >> (24 - 8 * (i % COLUMNS));
    return VALUE_VOID;
}

BUILTIN(encrypt_block) {
    return transform(arguments, false, AES_TABLE(uint32_t, T1), AES_TABLE(uint8_t, S));
}

BUILTIN(decrypt_block) {
    return transform(arguments, true, AES_TABLE(uint32_t, T5), AES_TABLE(uint8_t, Si));
}

// GHASH.blockMult(long[] state, long[] key): a product in GF(2^128), by masks so that its time reveals
// nothing.
BUILTIN(multiply_block) {
    if (!array_holds(arguments[0].ref, 0, 2) || !array_holds(arguments[1].ref, 0, 2))
        return INTRINSIC_DECLINED;
    const uint64_t reduction = UINT64_C(0xe1) << 56, *key = ARRAY_ELEMENTS(uint64_t, arguments[1].ref);
    uint64_t *state = ARRAY_ELEMENTS(uint64_t, arguments[0].ref);
    uint64_t high = key[0], low = key[1], product_high = 0, product_low = 0;
    for (unsigned i = 0; i < 128; i++) {
        uint64_t bit = -(state[i / 64] >> (63 - i % 64) & 1), falls_off = -(low & 1);
        product_high ^= high & bit;
        product_low ^= low & bit;
        low = low >> 1 | high << 63;
        high = high >> 1 ^ (reduction & falls_off);
    }
    state[0] = product_high;
    state[1] = product_low;
    return VALUE_VOID;
}

static const Builtin aes_intrinsics[] = {
    {"implEncryptBlock", "([BI[BI)V", encrypt_block},
    {"implDecryptBlock", "([BI[BI)V", decrypt_block},
    {0},
};

static const Builtin hash_intrinsics[] = {{"blockMult", "([J[J)V", multiply_block}, {0}};

void cipher_intrinsics_start(void) {
    intrinsics_register("com/sun/crypto/provider/AESCrypt", aes_intrinsics);
    intrinsics_register("com/sun/crypto/provider/GHASH", hash_intrinsics);
}
