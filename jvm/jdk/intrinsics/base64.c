// Base64 (RFC 4648), twelve bytes to sixteen characters at a time. A shorter piece goes through a buffer.
#include "jvm/jdk/intrinsics/scan.h"

#include <string.h>
#include <tmmintrin.h>

#define USES_SSSE3 __attribute__((target("ssse3")))

enum { GROUP_BYTES = 3, GROUP_CHARACTERS = 4, VECTOR_GROUPS = 4, VECTOR_BYTES = VECTOR_GROUPS * GROUP_BYTES };
enum { FIRST_LOWER = 26, FIRST_DIGIT = 52, FIRST_SIGN = 62 }; // values

// A comparison of these yields a mask in each lane.
typedef int8_t Lanes __attribute__((vector_size(VECTOR_SIZE)));

// The characters for the last two values.
static inline const int8_t *signs_for(bool is_url) {
    return (const int8_t *)(is_url ? "-_" : "+/");
}

// Each 16-bit lane gets the two bytes in which two values lie, and a multiplication shifts each to its byte.
USES_SSSE3 ALWAYS_INLINE Vector encode_vector(Vector bytes, const int8_t *signs) {
    Vector pairs = _mm_shuffle_epi8(bytes, _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
    Lanes values =
        (Lanes)(_mm_mulhi_epu16(pairs & _mm_set1_epi32(0x0fc0fc00), _mm_set1_epi32(1 << 26 | 1 << 6)) |
                _mm_mullo_epi16(pairs & _mm_set1_epi32(0x003f03f0), _mm_set1_epi32(1 << 24 | 1 << 4)));
    return (Vector)(values + 'A' + ((values >= FIRST_LOWER) & ('a' - 'Z' - 1)) +
                    ((values >= FIRST_DIGIT) & ('0' - 'z' - 1)) +
                    ((values == FIRST_SIGN) & (int8_t)(signs[0] - '9' - 1)) +
                    ((values == FIRST_SIGN + 1) & (int8_t)(signs[1] - '9' - 2)));
}

USES_SSSE3 static void encode_groups(uint8_t *to, const uint8_t *from, size_t groups, bool is_url) {
    for (; groups * GROUP_BYTES >= VECTOR_SIZE;
         groups -= VECTOR_GROUPS, from += VECTOR_BYTES, to += VECTOR_SIZE)
        vector_put(to, 0, encode_vector(vector_at(from, 0), signs_for(is_url)));
    Vector buffer[2] = {0};
    memcpy(buffer, from, groups * GROUP_BYTES);
    buffer[1] = encode_vector(vector_at(buffer, VECTOR_BYTES), signs_for(is_url));
    buffer[0] = encode_vector(buffer[0], signs_for(is_url));
    memcpy(to, buffer, groups * GROUP_CHARACTERS);
}

// Encoder.encodeBlock(byte[] from, int start, int end, byte[] to, int to_start, boolean is_url)
BUILTIN(encode_block) {
    int64_t size = (int64_t)arguments[3].i - arguments[2].i, groups = size / GROUP_BYTES;
    if (size % GROUP_BYTES || arguments[1].ref == arguments[4].ref ||
        !array_holds(arguments[1].ref, arguments[2].i, size) ||
        !array_holds(arguments[4].ref, arguments[5].i, groups * GROUP_CHARACTERS))
        return INTRINSIC_DECLINED;
    for (int64_t done = 0; done < groups; done += UNITS_BETWEEN_POLLS, java_thread_poll(thread))
        encode_groups(ARRAY_ELEMENTS(uint8_t, arguments[4].ref) + arguments[5].i + done * GROUP_CHARACTERS,
                      ARRAY_ELEMENTS(uint8_t, arguments[1].ref) + arguments[2].i + done * GROUP_BYTES,
                      MIN(groups - done, UNITS_BETWEEN_POLLS), arguments[6].i);
    return VALUE_VOID;
}

// Leaves the bytes in place of the characters. Returns how many groups come before a foreign character.
USES_SSSE3 ALWAYS_INLINE size_t decode_vector(Vector *vector, const int8_t *signs) {
    Lanes text = (Lanes)*vector;
    Lanes upper = (text >= 'A') & (text <= 'Z'), lower = (text >= 'a') & (text <= 'z');
    Lanes digit = (text >= '0') & (text <= '9'), first = text == signs[0], second = text == signs[1];
    Lanes values = ((text & (upper | lower | digit)) + (upper & -'A') + (lower & (FIRST_LOWER - 'a')) +
                    (digit & (FIRST_DIGIT - '0'))) |
                   (first & FIRST_SIGN) | (second & (FIRST_SIGN + 1));
    Vector pairs = _mm_maddubs_epi16((Vector)values, _mm_set1_epi16(1 << 8 | 1 << 6));
    Vector groups = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 1 << 12));
    *vector = _mm_shuffle_epi8(groups, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
    return (size_t)__builtin_ctz(~vector_signs((Vector)(upper | lower | digit | first | second))) /
           GROUP_CHARACTERS;
}

USES_SSSE3 static size_t decode_groups(uint8_t *to, const uint8_t *from, size_t groups, bool is_url) {
    size_t done = 0;
    for (; done + VECTOR_GROUPS <= groups; done += VECTOR_GROUPS) {
        Vector vector = vector_at(from, done * GROUP_CHARACTERS);
        if (decode_vector(&vector, signs_for(is_url)) < VECTOR_GROUPS)
            break;
        memcpy(to + done * GROUP_BYTES, &vector, VECTOR_BYTES);
    }
    Vector last = {0};
    memcpy(&last, from + done * GROUP_CHARACTERS, MIN(groups - done, VECTOR_GROUPS) * GROUP_CHARACTERS);
    size_t good = decode_vector(&last, signs_for(is_url));
    memcpy(to + done * GROUP_BYTES, &last, good * GROUP_BYTES);
    return done + good;
}

// Decoder.decodeBlock(byte[] from, int start, int end, byte[] to, int to_start, boolean is_url, boolean
// is_mime) It returns how many bytes it wrote, and may stop early: its caller goes on from there.
BUILTIN(decode_block) {
    int64_t size = (int64_t)arguments[3].i - arguments[2].i;
    if (arguments[1].ref == arguments[4].ref || !array_holds(arguments[1].ref, arguments[2].i, size) ||
        !array_holds(arguments[4].ref, arguments[5].i, 0))
        return INTRINSIC_DECLINED;
    int64_t room = (array_length(arguments[4].ref) - arguments[5].i) / GROUP_BYTES;
    int64_t groups = MIN(size / GROUP_CHARACTERS, room);
    return value_int(GROUP_BYTES *
                     (int32_t)decode_groups(ARRAY_ELEMENTS(uint8_t, arguments[4].ref) + arguments[5].i,
                                            ARRAY_ELEMENTS(uint8_t, arguments[1].ref) + arguments[2].i,
                                            MIN(groups, UNITS_BETWEEN_POLLS), arguments[6].i));
}

void base64_intrinsics_start(void) {
    static const Builtin encoder[] = {{"encodeBlock", "([BII[BIZ)V", encode_block}, {0}};
    static const Builtin decoder[] = {{"decodeBlock", "([BII[BIZZ)I", decode_block}, {0}};
    intrinsics_register("java/util/Base64$Encoder", encoder);
    intrinsics_register_as_leaves("java/util/Base64$Decoder", decoder);
}
