// Comparing, searching, hashing and converting the characters of strings. A string's characters are a byte[]
// of Latin-1 bytes or of UTF-16 units, so most functions here take the width as a shift.
#include "jvm/jdk/intrinsics/scan.h"

enum { NOT_FOUND = -1, ASCII_LIMIT = 0x7f, LATIN1_LIMIT = 0xff };

static inline bool string_holds(const Value *bytes, int64_t start, int64_t count, unsigned shift) {
    return array_holds_units(bytes->ref, BYTES, start, count, shift);
}

static inline int32_t unit_at(Run run, size_t index) {
    const void *address = run_address(run, index);
    return run.shift ? *(const uint16_t *)address : *(const uint8_t *)address;
}

// (byte[] first, byte[] second)
BUILTIN(equals) {
    if (!arguments[0].ref || !arguments[1].ref)
        return INTRINSIC_DECLINED;
    size_t length = array_length(arguments[0].ref);
    return value_int(length == (size_t)array_length(arguments[1].ref) &&
                     run_mismatch(thread, run_at(&arguments[0], 0, BYTES), run_at(&arguments[1], 0, BYTES),
                                  length) == length);
}

// (byte[] first, byte[] second, int first_length, int second_length)
ALWAYS_INLINE Value compare(JavaThread *thread, const Value *arguments, unsigned shift) {
    int32_t common = MIN(arguments[2].i, arguments[3].i);
    if (!string_holds(&arguments[0], 0, common, shift) || !string_holds(&arguments[1], 0, common, shift))
        return INTRINSIC_DECLINED;
    Run first = run_at(&arguments[0], 0, shift), second = run_at(&arguments[1], 0, shift);
    size_t index = run_mismatch(thread, first, second, common);
    return value_int(index == (size_t)common ? arguments[2].i - arguments[3].i
                                             : unit_at(first, index) - unit_at(second, index));
}

BUILTIN(compare_latin1) {
    return compare(thread, arguments, BYTES);
}

BUILTIN(compare_utf16) {
    return compare(thread, arguments, CHARS);
}

// String.startsWith(String prefix, int offset)
BUILTIN(starts_with) {
    Ref string = arguments[0].ref, prefix = arguments[1].ref;
    unsigned shift = KNOWN_FIELD(uint8_t, string, String, coder);
    if (!prefix || KNOWN_FIELD(uint8_t, prefix, String, coder) != shift)
        return INTRINSIC_DECLINED;
    Ref bytes = GET_REF(string, String, value), prefix_bytes = GET_REF(prefix, String, value);
    int64_t start = (int64_t)arguments[2].i * (1 << shift);
    size_t size = array_length(prefix_bytes);
    if (size > UNITS_BETWEEN_POLLS)
        return INTRINSIC_DECLINED;
    return value_int(array_holds(bytes, start, (int64_t)size) &&
                     scan_equal(ARRAY_ELEMENTS(uint8_t, bytes) + start, ARRAY_ELEMENTS(uint8_t, prefix_bytes),
                                size, NULL) == size);
}

BUILTIN(hash_latin1) {
    if (!arguments[0].ref)
        return INTRINSIC_DECLINED;
    return run_hash(thread, scan_hash_unsigned_bytes, run_at(arguments, 0, BYTES),
                    array_length(arguments[0].ref), 0);
}

BUILTIN(hash_utf16) {
    if (!arguments[0].ref)
        return INTRINSIC_DECLINED;
    return run_hash(thread, scan_hash_chars, run_at(arguments, 0, CHARS), array_length(arguments[0].ref) / 2,
                    0);
}

ALWAYS_INLINE size_t pass_others(const void *units, size_t count, uint16_t wanted, unsigned shift) {
    size_t i = shift ? vectors_other_chars(NULL, units, count, wanted)
                     : vectors_other_bytes(NULL, units, count, wanted);
    if (!shift && can_read_vector((const char *)units + i))
        return i +
               first_marked(vector_signs(_mm_cmpeq_epi8(vector_at(units, i), _mm_set1_epi8((char)wanted))),
                            MIN(count - i, VECTOR_SIZE));
    while (i < count && (shift ? ((const uint16_t *)units)[i] : ((const uint8_t *)units)[i]) != wanted)
        i++;
    return i;
}

static inline size_t scan_other_bytes(UNUSED void *unused, const void *units, size_t count,
                                      uint64_t *wanted) {
    return pass_others(units, count, *wanted, BYTES);
}

static inline size_t scan_other_chars(UNUSED void *unused, const void *units, size_t count,
                                      uint64_t *wanted) {
    return pass_others(units, count, *wanted, CHARS);
}

// The first place of `unit` from `start` to before `end`, or `end`.
ALWAYS_INLINE int64_t find_unit(JavaThread *thread, const Value *bytes, int64_t start, int64_t end,
                                uint64_t unit, unsigned shift) {
    Run run = run_at(bytes, start, shift);
    return start +
           (int64_t)scan(thread, shift ? scan_other_chars : scan_other_bytes, run, run, end - start, &unit);
}

// (byte[] string, int character, int start, int end)
ALWAYS_INLINE Value index_of_char(JavaThread *thread, const Value *arguments, unsigned shift) {
    int64_t start = arguments[2].i, end = arguments[3].i;
    if (!string_holds(arguments, start, end - start, shift) || (uint32_t)arguments[1].i >> (8 << shift))
        return INTRINSIC_DECLINED;
    int64_t index = find_unit(thread, arguments, start, end, arguments[1].i, shift);
    return value_int(index < end ? (int32_t)index : NOT_FOUND);
}

BUILTIN(index_of_latin1_char) {
    return index_of_char(thread, arguments, BYTES);
}

BUILTIN(index_of_utf16_char) {
    return index_of_char(thread, arguments, CHARS);
}

// (byte[] string, int character, int start)
BUILTIN(last_index_of_latin1_char) {
    Ref bytes = arguments[0].ref;
    if (!bytes || array_length(bytes) > UNITS_BETWEEN_POLLS)
        return INTRINSIC_DECLINED;
    int32_t index = MIN(arguments[2].i, array_length(bytes) - 1);
    while (index >= 0 && ARRAY_ELEMENTS(uint8_t, bytes)[index] != arguments[1].i)
        index--;
    return value_int(MAX(index, NOT_FOUND));
}

ALWAYS_INLINE bool runs_match(JavaThread *thread, Run first, Run second, size_t count) {
    if (first.shift == second.shift)
        return run_mismatch(thread, first, second, count) == count;
    for (size_t i = 0; i < count; i++, java_thread_poll(thread))
        if (unit_at(first, i) != unit_at(second, i))
            return false;
    return true;
}

// (byte[] string, int length, byte[] pattern, int pattern_length, int start)
ALWAYS_INLINE Value index_of(JavaThread *thread, const Value *arguments, unsigned shift,
                             unsigned pattern_shift) {
    int64_t length = arguments[1].i, pattern_length = arguments[3].i, start = arguments[4].i;
    if (start < 0 || pattern_length <= 0 || !string_holds(&arguments[0], 0, length, shift) ||
        !string_holds(&arguments[2], 0, pattern_length, pattern_shift))
        return INTRINSIC_DECLINED;
    Run pattern = run_at(&arguments[2], 0, pattern_shift);
    for (int64_t end = length - pattern_length + 1; start < end; start++, java_thread_poll(thread)) {
        start = find_unit(thread, arguments, start, end, unit_at(pattern, 0), shift);
        if (start < end && runs_match(thread, run_at(arguments, start, shift), pattern, pattern_length))
            return value_int((int32_t)start);
    }
    return value_int(NOT_FOUND);
}

BUILTIN(index_of_latin1) {
    return index_of(thread, arguments, BYTES, BYTES);
}

BUILTIN(index_of_utf16) {
    return index_of(thread, arguments, CHARS, CHARS);
}

BUILTIN(index_of_latin1_in_utf16) {
    return index_of(thread, arguments, CHARS, BYTES);
}

static inline size_t scan_ascii(UNUSED void *unused, const void *bytes, size_t count,
                                UNUSED uint64_t *state) {
    size_t i = vectors_ascii(NULL, bytes, count, 0);
    if (can_read_vector((const char *)bytes + i))
        return i + first_marked(vector_signs(vector_at(bytes, i)), MIN(count - i, VECTOR_SIZE));
    while (i < count && ((const int8_t *)bytes)[i] >= 0)
        i++;
    return i;
}

// (byte[] bytes, int start, int count)
BUILTIN(has_negatives) {
    if (!array_holds(arguments[0].ref, arguments[1].i, arguments[2].i))
        return INTRINSIC_DECLINED;
    Run run = run_at(arguments, arguments[1].i, BYTES);
    return value_int(scan(thread, scan_ascii, run, run, arguments[2].i, NULL) < (size_t)arguments[2].i);
}

static inline size_t scan_widening(void *to, const void *from, size_t count, UNUSED uint64_t *state) {
    size_t i = vectors_widening(to, from, count, 0);
    for (; i < count; i++)
        ((uint16_t *)to)[i] = ((const uint8_t *)from)[i];
    return count;
}

// Stops at the first character above `*limit`, which is one less than a power of two.
static inline size_t scan_narrowing(void *to, const void *from, size_t count, uint64_t *limit) {
    size_t i = vectors_narrowing(to, from, count, *limit);
    for (; i < count && ((const uint16_t *)from)[i] <= *limit; i++)
        ((uint8_t *)to)[i] = ((const uint16_t *)from)[i];
    return i;
}

// The conversions take (from, int from_start, to, int to_start, int count), of which each array may be a
// char[].
ALWAYS_INLINE bool holds_operand(const Value *array, int32_t count, unsigned shift) {
    return array->ref &&
           array_holds_units(array->ref, ref_class(array->ref)->element_shift, array[1].i, count, shift);
}

// Returns how many characters it converted.
ALWAYS_INLINE Value convert(JavaThread *thread, const Value *from, const Value *to, int32_t count,
                            Scanner *scanner, unsigned from_shift, uint64_t limit) {
    unsigned to_shift = from_shift == BYTES ? CHARS : BYTES;
    if (from->ref == to->ref || !holds_operand(from, count, from_shift) ||
        !holds_operand(to, count, to_shift))
        return INTRINSIC_DECLINED;
    return value_int((int32_t)scan(thread, scanner, run_at(to, to[1].i, to_shift),
                                   run_at(from, from[1].i, from_shift), count, &limit));
}

BUILTIN(inflate) {
    return convert(thread, &arguments[0], &arguments[2], arguments[4].i, scan_widening, BYTES, 0);
}

BUILTIN(encode_latin1) {
    return convert(thread, &arguments[0], &arguments[2], arguments[4].i, scan_narrowing, CHARS, LATIN1_LIMIT);
}

BUILTIN(encode_ascii) {
    return convert(thread, &arguments[0], &arguments[2], arguments[4].i, scan_narrowing, CHARS, ASCII_LIMIT);
}

// The same, but it returns zero unless it converted all.
BUILTIN(compress) {
    Value count = encode_latin1(thread, arguments);
    return count.bits == INTRINSIC_DECLINED.bits || count.i == arguments[4].i ? count : value_int(0);
}

// (byte[] string, int start, int end, char[] to, int to_start)
BUILTIN(get_chars) {
    int64_t count = (int64_t)arguments[2].i - arguments[1].i;
    if (!string_holds(arguments, arguments[1].i, count, CHARS) ||
        !array_holds(arguments[3].ref, arguments[4].i, count))
        return INTRINSIC_DECLINED;
    run_copy(thread, run_at(&arguments[3], arguments[4].i, CHARS), run_at(arguments, arguments[1].i, CHARS),
             count);
    return VALUE_VOID;
}

// (char[] from, int start, int count)
BUILTIN(to_bytes) {
    int32_t count = arguments[2].i;
    if (!array_holds(arguments[0].ref, arguments[1].i, count) || count >= INT32_MAX / 2)
        return INTRINSIC_DECLINED;
    Handle bytes = handle_new(thread, allocate_array(thread, array_classes[TYPE_BYTE], 2 * count));
    if (*bytes)
        run_copy(thread, (Run){bytes, array_base_offset(1), CHARS}, run_at(arguments, arguments[1].i, CHARS),
                 count);
    return value_ref(*bytes);
}

// UTF8ZipCoder.checkedHash(byte[] name, int start, int length), which runs for every entry of every jar. A
// name is hashed as if it ended with a slash.
BUILTIN(hash_entry_name) {
    Run name = run_at(&arguments[1], arguments[2].i, BYTES);
    size_t length = arguments[3].i;
    if (!length || !array_holds(arguments[1].ref, arguments[2].i, arguments[3].i) ||
        scan(thread, scan_ascii, name, name, length, NULL) < length)
        return INTRINSIC_DECLINED;
    int32_t hash = run_hash(thread, scan_hash_bytes, name, length, 0).i;
    return value_int(unit_at(name, length - 1) == '/' ? hash : 31 * hash + '/');
}

#define LEAF_IF_SHORT(name) LEAF_IF(name, array_is_short(arguments[0].ref))
LEAF_IF_SHORT(equals)
LEAF_IF_SHORT(compare_latin1)
LEAF_IF_SHORT(hash_latin1)
LEAF_IF_SHORT(index_of_latin1_char)
LEAF_IF_SHORT(has_negatives)
LEAF_IF(inflate, arguments[4].i <= UNITS_BETWEEN_POLLS)
LEAF_IF(compress, arguments[4].i <= UNITS_BETWEEN_POLLS)

static const Builtin latin1_leaves[] = {
    {"equals", "([B[B)Z", equals_leaf},
    {"compareTo", "([B[BII)I", compare_latin1_leaf},
    {"hashCode", "([B)I", hash_latin1_leaf},
    {"indexOfChar", "([BIII)I", index_of_latin1_char_leaf},
    {"lastIndexOf", "([BII)I", last_index_of_latin1_char},
    {"inflate", "([BI[CII)V", inflate_leaf},
    {0},
};
static const Builtin utf16_leaves[] = {{"compress", "([CI[BII)I", compress_leaf}, {0}};
static const Builtin coding_leaves[] = {{"hasNegatives", "([BII)Z", has_negatives_leaf}, {0}};

static const Builtin latin1_intrinsics[] = {
    {"equals", "([B[B)Z", equals},
    {"compareTo", "([B[BII)I", compare_latin1},
    {"hashCode", "([B)I", hash_latin1},
    {"indexOfChar", "([BIII)I", index_of_latin1_char},
    {"lastIndexOf", "([BII)I", last_index_of_latin1_char},
    {"indexOf", "([BI[BII)I", index_of_latin1},
    {"inflate", "([BI[CII)V", inflate},
    {"inflate", "([BI[BII)V", inflate},
    {0},
};

static const Builtin utf16_intrinsics[] = {
    {"equals", "([B[B)Z", equals},
    {"compareValues", "([B[BII)I", compare_utf16},
    {"hashCode", "([B)I", hash_utf16},
    {"indexOfCharUnsafe", "([BIII)I", index_of_utf16_char},
    {"indexOfUnsafe", "([BI[BII)I", index_of_utf16},
    {"indexOfLatin1Unsafe", "([BI[BII)I", index_of_latin1_in_utf16},
    {"compress", "([CI[BII)I", compress},
    {"compress", "([BI[BII)I", compress},
    {"getChars", "([BII[CI)V", get_chars},
    {"toBytes", "([CII)[B", to_bytes},
    {0},
};

static const Builtin coding_intrinsics[] = {
    {"hasNegatives", "([BII)Z", has_negatives},
    {"implEncodeISOArray", "([BI[BII)I", encode_latin1},
    {"implEncodeAsciiArray", "([CI[BII)I", encode_ascii},
    {0},
};

static const Builtin encoder_intrinsics[] = {{"implEncodeISOArray", "([CI[BII)I", encode_latin1}, {0}};
static const Builtin zip_intrinsics[] = {{"checkedHash", "([BII)I", hash_entry_name}, {0}};
static const Builtin string_intrinsics[] = {{"startsWith", "(" J_STRING "I)Z", starts_with}, {0}};

void string_intrinsics_start(void) {
    intrinsics_register("java/lang/String", string_intrinsics);
    leaves_register("java/lang/String", string_intrinsics);
    leaves_register("java/lang/StringLatin1", latin1_leaves);
    leaves_register("java/lang/StringUTF16", utf16_leaves);
    leaves_register("java/lang/StringCoding", coding_leaves);
    intrinsics_register("java/lang/StringLatin1", latin1_intrinsics);
    intrinsics_register("java/lang/StringUTF16", utf16_intrinsics);
    intrinsics_register("java/lang/StringCoding", coding_intrinsics);
    intrinsics_register("sun/nio/cs/ISO_8859_1$Encoder", encoder_intrinsics);
    intrinsics_register("java/util/zip/ZipCoder$UTF8ZipCoder", zip_intrinsics);
}
