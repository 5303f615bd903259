// CRC32, CRC32C and Adler32. The public methods of those classes have checked the ranges.
#include "jvm/jdk/intrinsics/scan.h"
#include "jvm/runtime/features.h"

#include <wmmintrin.h>
#include <zlib.h>

enum { FOLDED_SIZE = 4 * VECTOR_SIZE, SHORTEST_FOR_FOLDING = 2 * FOLDED_SIZE, WORD = sizeof(uint64_t) };

// A polynomial over GF(2) is reflected here: its highest term is in the lowest bit.
typedef struct {
    uint32_t tables[WORD][256]; // the remainder of a byte that is followed by 0 to 7 zero bytes
    Vector fold_factors;        // these move the two halves of a vector FOLDED_SIZE bytes on
} Crc;

static Crc crc_32, crc_32c;
static bool can_fold;

static uint32_t times_power_of_x(uint32_t remainder, unsigned power, uint32_t polynomial) {
    while (power--)
        remainder = remainder >> 1 ^ (remainder & 1 ? polynomial : 0);
    return remainder;
}

static inline uint32_t add_byte(const Crc *crc, uint32_t remainder, uint8_t byte) {
    return remainder >> 8 ^ crc->tables[0][(uint8_t)(remainder ^ byte)];
}

static void prepare(Crc *crc, uint32_t polynomial) {
    for (unsigned byte = 0; byte < 256; byte++)
        crc->tables[0][byte] = times_power_of_x(byte, 8, polynomial);
    for (unsigned zeroes = 1; zeroes < WORD; zeroes++)
        for (unsigned byte = 0; byte < 256; byte++)
            crc->tables[zeroes][byte] = add_byte(crc, crc->tables[zeroes - 1][byte], 0);
    // The product of reflected operands comes out one bit too low, hence the shifts.
    const uint32_t one = 1U << 31;
    crc->fold_factors = _mm_set_epi64x((int64_t)times_power_of_x(one, 8 * FOLDED_SIZE - 32, polynomial) << 1,
                                       (int64_t)times_power_of_x(one, 8 * FOLDED_SIZE + 32, polynomial) << 1);
}

static uint32_t add_by_tables(const Crc *crc, uint32_t remainder, const uint8_t *bytes, size_t size) {
    for (; size >= WORD; size -= WORD, bytes += WORD) {
        uint64_t word = *(const Unaligned64 *)bytes ^ remainder;
        remainder = 0;
#pragma GCC unroll 8
        for (unsigned i = 0; i < WORD; i++)
            remainder ^= crc->tables[WORD - 1 - i][(uint8_t)(word >> 8 * i)];
    }
    while (size--)
        remainder = add_byte(crc, remainder, *bytes++);
    return remainder;
}

// Shortens the message to one block that has the same remainder. `size` is a multiple of FOLDED_SIZE.
__attribute__((target("pclmul"))) static uint32_t add_by_folding(const Crc *crc, uint32_t remainder,
                                                                 const uint8_t *bytes, size_t size) {
    Vector block[FOLDED_SIZE / VECTOR_SIZE], factors = crc->fold_factors;
    __builtin_memcpy(block, bytes, sizeof block);
    block[0] ^= _mm_cvtsi32_si128((int32_t)remainder);
    for (size_t offset = FOLDED_SIZE; offset < size; offset += FOLDED_SIZE)
#pragma GCC unroll 4
        for (size_t i = 0; i < COUNT_OF(block); i++)
            block[i] = _mm_clmulepi64_si128(block[i], factors, 0x00) ^
                       _mm_clmulepi64_si128(block[i], factors, 0x11) ^
                       vector_at(bytes, offset + i * VECTOR_SIZE);
    return add_by_tables(crc, 0, (const uint8_t *)block, sizeof block);
}

static uint32_t add_bytes(const Crc *crc, uint32_t remainder, const uint8_t *bytes, size_t size) {
    size_t folded = can_fold && size >= SHORTEST_FOR_FOLDING ? size - size % FOLDED_SIZE : 0;
    if (folded)
        remainder = add_by_folding(crc, remainder, bytes, folded);
    return add_by_tables(crc, remainder, bytes + folded, size - folded);
}

// CRC32 keeps the complement of the remainder, and CRC32C the remainder itself.
static size_t scan_crc_32(UNUSED void *unused, const void *bytes, size_t size, uint64_t *sum) {
    *sum = ~add_bytes(&crc_32, ~(uint32_t)*sum, bytes, size);
    return size;
}

static size_t scan_crc_32c(UNUSED void *unused, const void *bytes, size_t size, uint64_t *sum) {
    *sum = add_bytes(&crc_32c, (uint32_t)*sum, bytes, size);
    return size;
}

static size_t scan_adler_32(UNUSED void *unused, const void *bytes, size_t size, uint64_t *sum) {
    *sum = adler32_z((uint32_t)*sum, bytes, size);
    return size;
}

static inline Run outside_heap(int64_t address) {
    static const Ref null;
    return (Run){&null, (size_t)address, BYTES};
}

// (int sum, byte[] bytes, int start, int limit) and (int sum, long address, int start, int limit), where the
// limit is an end or a count.
#define RANGE_UPDATES(name, limit_is_end)                                                        \
    BUILTIN(name##_of_array) {                                                                   \
        return run_hash(thread, scan_##name, run_at(&arguments[1], arguments[2].i, BYTES),       \
                        arguments[3].i - ((limit_is_end) ? arguments[2].i : 0), arguments[0].i); \
    }                                                                                            \
    BUILTIN(name##_of_memory) {                                                                  \
        return run_hash(thread, scan_##name, outside_heap(arguments[1].l + arguments[3].i),      \
                        arguments[4].i - ((limit_is_end) ? arguments[3].i : 0), arguments[0].i); \
    }
RANGE_UPDATES(crc_32, false)
RANGE_UPDATES(crc_32c, true)
RANGE_UPDATES(adler_32, false)

BUILTIN(crc_32_of_byte) {
    return value_int((int32_t)~add_byte(&crc_32, ~arguments[0].i, (uint8_t)arguments[1].i));
}

BUILTIN(adler_32_of_byte) {
    return value_int((int32_t)adler32_z((uint32_t)arguments[0].i, &(uint8_t){(uint8_t)arguments[1].i}, 1));
}

static const Builtin crc_32_builtins[] = {
    {"update", "(II)I", crc_32_of_byte},
    {"updateBytes0", "(I[BII)I", crc_32_of_array},
    {"updateByteBuffer0", "(IJII)I", crc_32_of_memory},
    {0},
};

static const Builtin crc_32c_builtins[] = {
    {"updateBytes", "(I[BII)I", crc_32c_of_array},
    {"updateDirectByteBuffer", "(IJII)I", crc_32c_of_memory},
    {0},
};

static const Builtin adler_32_builtins[] = {
    {"update", "(II)I", adler_32_of_byte},
    {"updateBytes", "(I[BII)I", adler_32_of_array},
    {"updateByteBuffer", "(IJII)I", adler_32_of_memory},
    {0},
};

void checksum_intrinsics_start(void) {
    prepare(&crc_32, 0xedb88320);
    prepare(&crc_32c, 0x82f63b78);
    // TCG multiplies a bit at a time.
    can_fold = processor_features().pclmul && !processor_features().is_emulated;
    builtins_register("java/util/zip/CRC32", crc_32_builtins);
    builtins_register("java/util/zip/CRC32C", crc_32c_builtins);
    builtins_register("java/util/zip/Adler32", adler_32_builtins);
}
