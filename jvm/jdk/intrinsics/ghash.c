// GCM's hash (NIST SP 800-38D): products in GF(2^128), of which the JDK keeps the two halves in a long[].
#include "jvm/jdk/intrinsics/byte_order.h"
#include "jvm/jdk/intrinsics/scan.h"
#include "jvm/runtime/features.h"

#include <wmmintrin.h>

#define USES_PCLMUL __attribute__((target("pclmul,ssse3")))

enum { BLOCK_SHIFT = 4, BLOCK_SIZE = 1 << BLOCK_SHIFT, BATCH = 8 };

// GHASH.blockMult(long[] state, long[] key), by masks so that its time reveals nothing.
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

// With carry-less multiplication it is computed as POLYVAL, whose bits are in the processor's order, on
// blocks with their bytes reversed and a key that is multiplied by x (RFC 8452, appendix A).
#define POLYNOMIAL_TOP ((int64_t)(UINT64_C(0xc2) << 56))

// Of 256 bits; `middle` lies across the other two.
typedef struct {
    Vector low, middle, high;
} Product;

USES_PCLMUL ALWAYS_INLINE void add_product(Product *sum, Vector left, Vector right) {
    sum->low ^= _mm_clmulepi64_si128(left, right, 0x00);
    sum->middle ^= _mm_clmulepi64_si128(left, right, 0x01) ^ _mm_clmulepi64_si128(left, right, 0x10);
    sum->high ^= _mm_clmulepi64_si128(left, right, 0x11);
}

// Adds the multiple of the polynomial that clears the lower half, and drops that.
USES_PCLMUL ALWAYS_INLINE Vector divide_by_x_64(Vector number) {
    enum { SWAP_HALVES = 0x4e };
    return _mm_shuffle_epi32(number, SWAP_HALVES) ^
           _mm_clmulepi64_si128(number, _mm_set1_epi64x(POLYNOMIAL_TOP), 0);
}

USES_PCLMUL ALWAYS_INLINE Vector reduce(Product product) {
    return product.high ^ divide_by_x_64(product.middle ^ divide_by_x_64(product.low));
}

static Vector key_times_x(const int64_t *key) {
    int64_t overflows = key[0] >> 63;
    return _mm_set_epi64x((int64_t)((uint64_t)key[0] << 1 | (uint64_t)key[1] >> 63) ^
                              (overflows & POLYNOMIAL_TOP),
                          (int64_t)((uint64_t)key[1] << 1) ^ (overflows & 1));
}

// `powers` starts with the key itself. The blocks share one reduction.
USES_PCLMUL ALWAYS_INLINE Vector absorb(Vector hash, const Vector *powers, const void *blocks, size_t count) {
    Product sum = {0};
#pragma GCC unroll 8
    for (size_t i = count; i-- > 0;) {
        Vector block = vector_reversed(vector_at(blocks, i * BLOCK_SIZE));
        add_product(&sum, i ? block : _mm_xor_si128(block, hash), powers[count - 1 - i]);
    }
    return reduce(sum);
}

// `state` holds the hash and then the key, each as the JDK keeps it.
USES_PCLMUL static size_t scan_blocks(UNUSED void *unused, const void *blocks, size_t count,
                                      uint64_t *state) {
    Vector hash = _mm_set_epi64x((int64_t)state[0], (int64_t)state[1]);
    Vector powers[BATCH];
    powers[0] = key_times_x((const int64_t *)&state[2]);
    size_t i = 0;
    if (count >= (size_t)2 * BATCH) {
        for (size_t power = 1; power < BATCH; power++) {
            Product product = {0};
            add_product(&product, powers[power / 2], powers[(power - 1) / 2]);
            powers[power] = reduce(product);
        }
        for (; i + BATCH <= count; i += BATCH)
            hash = absorb(hash, powers, (const char *)blocks + i * BLOCK_SIZE, BATCH);
    }
    for (; i < count; i++)
        hash = absorb(hash, powers, (const char *)blocks + i * BLOCK_SIZE, 1);
    state[0] = hash[1], state[1] = hash[0];
    return count;
}

// GHASH.processBlocks(byte[] data, int offset, int count, long[] state, long[] key)
BUILTIN(process_blocks) {
    if (!array_holds(arguments[0].ref, arguments[1].i, (int64_t)arguments[2].i * BLOCK_SIZE) ||
        !array_holds(arguments[3].ref, 0, 2) || !array_holds(arguments[4].ref, 0, 2))
        return INTRINSIC_DECLINED;
    const uint64_t *hash = ARRAY_ELEMENTS(uint64_t, arguments[3].ref),
                   *key = ARRAY_ELEMENTS(uint64_t, arguments[4].ref);
    uint64_t state[] = {hash[0], hash[1], key[0], key[1]};
    Run blocks = run_at(arguments, arguments[1].i, BYTES);
    blocks.shift = BLOCK_SHIFT;
    scan(thread, scan_blocks, blocks, blocks, arguments[2].i, state);
    __builtin_memcpy(ARRAY_ELEMENTS(uint64_t, arguments[3].ref), state, BLOCK_SIZE);
    return VALUE_VOID;
}

void ghash_intrinsics_start(void) {
    static const Builtin by_masks[] = {{"blockMult", "([J[J)V", multiply_block}, {0}};
    static const Builtin by_instructions[] = {{"processBlocks", "([BII[J[J)V", process_blocks}, {0}};
    intrinsics_register("com/sun/crypto/provider/GHASH",
                        processor_features().pclmul ? by_instructions : by_masks);
}
