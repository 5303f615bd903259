// AES and its usual modes (NIST SP 800-38A) with the processor's instructions. Blocks that do not depend on
// each other go through the rounds side by side, since an instruction takes several cycles.
#include "jvm/jdk/intrinsics/byte_order.h"
#include "jvm/jdk/intrinsics/scan.h"

#include <wmmintrin.h>

#define USES_AES __attribute__((target("aes,ssse3")))

enum { BLOCK_SIZE = 16, MOST_ROUNDS = 14, BATCH = 8 };

typedef enum { ECB_ENCRYPT, ECB_DECRYPT, CBC_ENCRYPT, CBC_DECRYPT, COUNTER } Mode;

typedef struct {
    Vector keys[MOST_ROUNDS + 1];
    unsigned rounds;
    Vector chain; // CBC's last block of ciphertext, or the counter with its bytes reversed
} Cipher;

static inline bool decrypts(Mode mode) {
    return mode == ECB_DECRYPT || mode == CBC_DECRYPT;
}

// The JDK keeps the keys as big-endian words, and for decryption that of the last round in front.
USES_AES ALWAYS_INLINE bool load_keys(Cipher *cipher, Ref crypt, Mode mode) {
    Ref keys = ref_class(crypt) == LOADED_CLASS(AESCrypt) ? GET_REF(crypt, AESCrypt, K) : 0;
    if (!keys)
        return false;
    cipher->rounds = array_length(keys) * sizeof(uint32_t) / BLOCK_SIZE - 1;
    for (size_t i = 0; i <= cipher->rounds; i++) {
        size_t from = !decrypts(mode) ? i : i < cipher->rounds ? i + 1 : 0;
        cipher->keys[i] =
            vector_big_endian_ints(vector_at(ARRAY_ELEMENTS(uint32_t, keys), from * BLOCK_SIZE));
    }
    return true;
}

#define FOR_EACH_BLOCK(i) _Pragma("GCC unroll 8") for (size_t i = 0; i < count; i++)

USES_AES ALWAYS_INLINE void run_rounds(const Cipher *cipher, Mode mode, Vector *blocks, size_t count) {
    FOR_EACH_BLOCK (i)
        blocks[i] ^= cipher->keys[0];
    const Vector *key = &cipher->keys[1];
    for (; key < &cipher->keys[cipher->rounds]; key++)
        FOR_EACH_BLOCK (i)
            blocks[i] =
                decrypts(mode) ? _mm_aesdec_si128(blocks[i], *key) : _mm_aesenc_si128(blocks[i], *key);
    FOR_EACH_BLOCK (i)
        blocks[i] =
            decrypts(mode) ? _mm_aesdeclast_si128(blocks[i], *key) : _mm_aesenclast_si128(blocks[i], *key);
}

USES_AES ALWAYS_INLINE Vector take_count(Vector *counter) {
    Vector block = vector_reversed(*counter);
    *counter = _mm_add_epi64(*counter, _mm_set_epi64x(0, 1));
    return block;
}

USES_AES ALWAYS_INLINE void run_batch(const Cipher *cipher, Mode mode, Vector *chain, char *to,
                                      const char *from, size_t count) {
    Vector blocks[BATCH];
    FOR_EACH_BLOCK (i)
        blocks[i] = mode == COUNTER ? take_count(chain) : vector_at(from, i * BLOCK_SIZE);
    if (mode == CBC_ENCRYPT)
        blocks[0] ^= *chain;
    run_rounds(cipher, mode, blocks, count);
    FOR_EACH_BLOCK (i) {
        Vector input = vector_at(from, i * BLOCK_SIZE);
        if (mode == COUNTER || mode == CBC_DECRYPT)
            blocks[i] ^= mode == COUNTER ? input : *chain;
        vector_put(to, i * BLOCK_SIZE, blocks[i]);
        if (mode == CBC_ENCRYPT || mode == CBC_DECRYPT)
            *chain = mode == CBC_ENCRYPT ? blocks[i] : input;
    }
}

// `output` and `input` are arrays, each followed by an offset.
USES_AES ALWAYS_INLINE void run_blocks(JavaThread *thread, Cipher *cipher, Mode mode, const Value *output,
                                       const Value *input, size_t size) {
    Vector chain = cipher->chain;
    for (size_t done = 0;; java_thread_poll(thread)) {
        char *to = ARRAY_ELEMENTS(char, output->ref) + output[1].i;
        const char *from = ARRAY_ELEMENTS(char, input->ref) + input[1].i;
        size_t end = MIN(size, done + UNITS_BETWEEN_POLLS);
        for (const size_t step = (size_t)BATCH * BLOCK_SIZE; mode != CBC_ENCRYPT && done + step <= end;
             done += step)
            run_batch(cipher, mode, &chain, to + done, from + done, BATCH);
        for (; done < end; done += BLOCK_SIZE)
            run_batch(cipher, mode, &chain, to + done, from + done, 1);
        if (done == size)
            break;
    }
    cipher->chain = chain;
}

// (byte[] input, int input_offset, byte[] output, int output_offset), on an AESCrypt.
USES_AES ALWAYS_INLINE Value transform_block(JavaThread *thread, const Value *arguments, Mode mode) {
    Cipher cipher;
    if (!array_holds(arguments[1].ref, arguments[2].i, BLOCK_SIZE) ||
        !array_holds(arguments[3].ref, arguments[4].i, BLOCK_SIZE) ||
        !load_keys(&cipher, arguments[0].ref, mode))
        return INTRINSIC_DECLINED;
    cipher.chain = _mm_setzero_si128();
    run_blocks(thread, &cipher, mode, &arguments[3], &arguments[1], BLOCK_SIZE);
    return VALUE_VOID;
}

// The modes take (byte[] input, int input_offset, int size, byte[] output, int output_offset), and return the
// size. Output that would overtake its own input is left to Java.
USES_AES ALWAYS_INLINE bool prepare_mode(Cipher *cipher, const Value *arguments, Mode mode) {
    int32_t size = arguments[3].i;
    return array_holds(arguments[1].ref, arguments[2].i, size) &&
           array_holds(arguments[4].ref, arguments[5].i, size) &&
           (arguments[1].ref != arguments[4].ref || arguments[5].i <= arguments[2].i ||
            arguments[5].i - arguments[2].i >= size) &&
           load_keys(cipher, GET_REF(arguments[0].ref, FeedbackCipher, embeddedCipher), mode);
}

#define BYTES_IN(class, field) ARRAY_ELEMENTS(uint8_t, GET_REF(arguments[0].ref, class, field))

USES_AES ALWAYS_INLINE Value transform_blocks(JavaThread *thread, const Value *arguments, Mode mode) {
    bool is_chained = mode == CBC_ENCRYPT || mode == CBC_DECRYPT;
    Cipher cipher;
    if (arguments[3].i % BLOCK_SIZE || !prepare_mode(&cipher, arguments, mode))
        return INTRINSIC_DECLINED;
    cipher.chain = is_chained ? vector_at(BYTES_IN(CipherBlockChaining, r), 0) : _mm_setzero_si128();
    run_blocks(thread, &cipher, mode, &arguments[4], &arguments[1], arguments[3].i);
    if (is_chained)
        vector_put(BYTES_IN(CipherBlockChaining, r), 0, cipher.chain);
    return value_int(arguments[3].i);
}

// Uses what is left of the last encrypted counter, and moves the arguments on.
static void use_spare_bytes(Value *arguments) {
    uint32_t used = KNOWN_FIELD(volatile uint32_t, arguments[0].ref, CounterMode, used);
    for (; used < BLOCK_SIZE && arguments[3].i > 0; arguments[3].i--)
        ARRAY_ELEMENTS(uint8_t, arguments[4].ref)
    [arguments[5].i++] = ARRAY_ELEMENTS(uint8_t, arguments[1].ref)[arguments[2].i++] ^
                         BYTES_IN(CounterMode, encryptedCounter)[used++];
    KNOWN_FIELD(uint32_t, arguments[0].ref, CounterMode, used) = used;
}

// A counter that is about to carry into its upper half is left to Java.
USES_AES BUILTIN(run_counter) {
    Cipher cipher;
    if (!prepare_mode(&cipher, arguments, COUNTER))
        return INTRINSIC_DECLINED;
    int32_t size = arguments[3].i;
    cipher.chain = vector_reversed(vector_at(BYTES_IN(CounterMode, counter), 0));
    if ((uint64_t)cipher.chain[0] >= UINT64_MAX - size / BLOCK_SIZE - 1)
        return INTRINSIC_DECLINED;
    use_spare_bytes(arguments);
    int32_t whole = arguments[3].i - arguments[3].i % BLOCK_SIZE;
    run_blocks(thread, &cipher, COUNTER, &arguments[4], &arguments[1], whole);
    arguments[2].i += whole, arguments[3].i -= whole, arguments[5].i += whole;
    if (arguments[3].i) {
        Vector spare = take_count(&cipher.chain);
        run_rounds(&cipher, COUNTER, &spare, 1);
        vector_put(BYTES_IN(CounterMode, encryptedCounter), 0, spare);
        KNOWN_FIELD(uint32_t, arguments[0].ref, CounterMode, used) = 0;
        use_spare_bytes(arguments);
    }
    vector_put(BYTES_IN(CounterMode, counter), 0, vector_reversed(cipher.chain));
    return value_int(size);
}

#define IN_MODE(name, transform, mode)             \
    USES_AES BUILTIN(name) {                       \
        return transform(thread, arguments, mode); \
    }
IN_MODE(encrypt_block, transform_block, ECB_ENCRYPT)
IN_MODE(decrypt_block, transform_block, ECB_DECRYPT)
IN_MODE(encrypt_each, transform_blocks, ECB_ENCRYPT)
IN_MODE(decrypt_each, transform_blocks, ECB_DECRYPT)
IN_MODE(encrypt_chain, transform_blocks, CBC_ENCRYPT)
IN_MODE(decrypt_chain, transform_blocks, CBC_DECRYPT)

void aes_instruction_intrinsics_start(void) {
    static const Builtin tables[][3] = {
        {{"implEncryptBlock", "([BI[BI)V", encrypt_block}, {"implDecryptBlock", "([BI[BI)V", decrypt_block}},
        {{"implECBEncrypt", "([BII[BI)I", encrypt_each}, {"implECBDecrypt", "([BII[BI)I", decrypt_each}},
        {{"implEncrypt", "([BII[BI)I", encrypt_chain}, {"implDecrypt", "([BII[BI)I", decrypt_chain}},
        {{"implCrypt", "([BII[BI)I", run_counter}},
    };
    intrinsics_register_as_leaves("com/sun/crypto/provider/AESCrypt", tables[0]);
    intrinsics_register("com/sun/crypto/provider/ElectronicCodeBook", tables[1]);
    intrinsics_register("com/sun/crypto/provider/CipherBlockChaining", tables[2]);
    intrinsics_register("com/sun/crypto/provider/CounterMode", tables[3]);
}
