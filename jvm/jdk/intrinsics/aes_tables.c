// AES (FIPS 197) for a processor without instructions for it, with the JDK's own round keys and tables.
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

static const Builtin aes_intrinsics[] = {
    {"implEncryptBlock", "([BI[BI)V", encrypt_block},
    {"implDecryptBlock", "([BI[BI)V", decrypt_block},
    {0},
};

void aes_table_intrinsics_start(void) {
    intrinsics_register_as_leaves("com/sun/crypto/provider/AESCrypt", aes_intrinsics);
}
