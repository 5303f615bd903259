// Making short Latin-1 strings and appending to builders. Longer or wider text is left to Java, whose loops
// are the other intrinsics.
#include "jvm/compiler/compiler.h"
#include "jvm/jdk/intrinsics/scan.h"
#include "jvm/runtime/strings.h"

#include <string.h>

static inline Ref bytes_of(Ref string) {
    return GET_REF(string, String, value);
}

static inline uint8_t *characters_of(Ref string) {
    return ARRAY_ELEMENTS(uint8_t, bytes_of(string));
}

static inline bool is_short(Ref bytes, int64_t start, int64_t count) {
    return count <= UNITS_BETWEEN_POLLS && array_holds(bytes, start, count);
}

// Or -1 if `object` is not a short Latin-1 string.
static inline int32_t latin1_length(Ref object) {
    if (!object || ref_class(object) != LOADED_CLASS(String) || KNOWN_FIELD(uint8_t, object, String, coder))
        return -1;
    int32_t length = array_length(bytes_of(object));
    return length <= UNITS_BETWEEN_POLLS ? length : -1;
}

// StringLatin1.newString(byte[] bytes, int start, int count), behind substring and a builder's toString.
BUILTIN(new_string) {
    int32_t start = arguments[1].i, count = arguments[2].i;
    if (count == 0 || !is_short(arguments[0].ref, start, count))
        return INTRINSIC_DECLINED;
    Ref string = string_allocate(thread, count, false);
    if (string)
        memcpy(characters_of(string), ARRAY_ELEMENTS(uint8_t, arguments[0].ref) + start, count);
    return value_ref(string);
}

// StringConcatHelper.simpleConcat(Object first, Object second)
BUILTIN(concatenate) {
    int32_t first_length = latin1_length(arguments[0].ref), second_length = latin1_length(arguments[1].ref);
    if (first_length <= 0 || second_length <= 0)
        return INTRINSIC_DECLINED;
    Ref string = string_allocate(thread, first_length + second_length, false);
    if (string)
        memcpy(mempcpy(characters_of(string), characters_of(arguments[0].ref), first_length),
               characters_of(arguments[1].ref), second_length);
    return value_ref(string);
}

// StringLatin1.replace(byte[] bytes, char old, char new), which returns null if nothing changes.
BUILTIN(replace) {
    int32_t old = arguments[1].i, new = arguments[2].i,
            length = arguments[0].ref ? array_length(arguments[0].ref) : 0;
    if ((old | new) > UINT8_MAX || !is_short(arguments[0].ref, 0, length))
        return INTRINSIC_DECLINED;
    if (!memchr(ARRAY_ELEMENTS(uint8_t, arguments[0].ref), old, length))
        return value_ref(0);
    Ref string = string_allocate(thread, length, false);
    const uint8_t *from = ARRAY_ELEMENTS(uint8_t, arguments[0].ref);
    for (uint8_t *to = string ? characters_of(string) : NULL; to && length-- > 0;)
        to[length] = from[length] == old ? new : from[length];
    return value_ref(string);
}

static inline uint8_t with_case(uint8_t character, uint8_t first_changed) {
    return character ^ ((uint8_t)(character - first_changed) < 26 ? 'a' - 'A' : 0);
}

// In ASCII, only the letter I depends on the language.
static bool is_turkic(Ref locale) {
    StringView language = string_view(GET_REF(GET_REF(locale, Locale, baseLocale), BaseLocale, language));
    return language.length == 2 && (!memcmp(language.data, "tr", 2) || !memcmp(language.data, "az", 2));
}

// (String string, byte[] bytes, Locale locale)
static Value change_case(JavaThread *thread, const Value *arguments, uint8_t first_changed) {
    int32_t length = latin1_length(arguments[0].ref);
    if (length < 0 || !arguments[2].ref || is_turkic(arguments[2].ref))
        return INTRINSIC_DECLINED;
    const uint8_t *from = characters_of(arguments[0].ref);
    uint8_t all_bits = 0, changes = 0;
    for (int32_t i = 0; i < length; i++) {
        all_bits |= from[i];
        changes |= from[i] ^ with_case(from[i], first_changed);
    }
    if (all_bits > INT8_MAX || !changes)
        return all_bits > INT8_MAX ? INTRINSIC_DECLINED : value_ref(arguments[0].ref);
    Ref string = string_allocate(thread, length, false);
    from = characters_of(arguments[0].ref);
    for (uint8_t *to = string ? characters_of(string) : NULL; to && length-- > 0;)
        to[length] = with_case(from[length], first_changed);
    return value_ref(string);
}

BUILTIN(to_lower_case) {
    return change_case(thread, arguments, 'A');
}

BUILTIN(to_upper_case) {
    return change_case(thread, arguments, 'a');
}

// (byte[] first, int first_start, byte[] second, int second_start, int count)
BUILTIN(match_ignoring_case) {
    int32_t count = arguments[4].i;
    if (!is_short(arguments[0].ref, arguments[1].i, count) ||
        !is_short(arguments[2].ref, arguments[3].i, count))
        return INTRINSIC_DECLINED;
    const uint8_t *first = ARRAY_ELEMENTS(uint8_t, arguments[0].ref) + arguments[1].i;
    const uint8_t *second = ARRAY_ELEMENTS(uint8_t, arguments[2].ref) + arguments[3].i;
    for (int32_t i = 0; i < count; i++)
        if (with_case(first[i], 'A') != with_case(second[i], 'A'))
            return (first[i] | second[i]) > INT8_MAX ? INTRINSIC_DECLINED : value_int(false);
    return value_int(true);
}

// Lengthens a Latin-1 builder that has the room, and returns where the new characters go; otherwise NULL.
// Each field is read once, since a program may race on a builder.
static inline uint8_t *extend(Ref builder, int32_t added) {
    Ref bytes = GET_REF(builder, AbstractStringBuilder, value);
    int32_t count = KNOWN_FIELD(volatile int32_t, builder, AbstractStringBuilder, count);
    if (KNOWN_FIELD(uint8_t, builder, AbstractStringBuilder, coder) || !array_holds(bytes, count, added))
        return NULL;
    KNOWN_FIELD(int32_t, builder, AbstractStringBuilder, count) = count + added;
    return ARRAY_ELEMENTS(uint8_t, bytes) + count;
}

BUILTIN(append_string) {
    int32_t length = latin1_length(arguments[1].ref);
    uint8_t *end = extend(arguments[0].ref, length);
    if (!end)
        return INTRINSIC_DECLINED;
    memcpy(end, characters_of(arguments[1].ref), length);
    return value_ref(arguments[0].ref);
}

BUILTIN(append_char) {
    uint8_t *end = arguments[1].i <= UINT8_MAX ? extend(arguments[0].ref, 1) : NULL;
    if (!end)
        return INTRINSIC_DECLINED;
    *end = arguments[1].i;
    return value_ref(arguments[0].ref);
}

LEAF_IF(new_string, can_allocate_quickly((uint32_t)arguments[2].i))
LEAF_IF(concatenate, can_allocate_quickly((uint64_t)(uint32_t)latin1_length(arguments[0].ref) +
                                          (uint32_t)latin1_length(arguments[1].ref)))

#define J_LOCALE "Ljava/util/Locale;"
#define J_BUILDER "Ljava/lang/AbstractStringBuilder;"

static const Builtin latin1_intrinsics[] = {
    {"newString", "([BII)" J_STRING, new_string},
    {"replace", "([BCC)" J_STRING, replace},
    {"toLowerCase", "(" J_STRING "[B" J_LOCALE ")" J_STRING, to_lower_case},
    {"toUpperCase", "(" J_STRING "[B" J_LOCALE ")" J_STRING, to_upper_case},
    {"regionMatchesCI", "([BI[BII)Z", match_ignoring_case},
    {0},
};

static const Builtin builder_intrinsics[] = {{"append", "(" J_STRING ")" J_BUILDER, append_string}, {0}};
// Inlined into compiled code, the bytecode of these costs less than a call of C.
static const Builtin builder_intrinsics_for_interpreter[] = {{"append", "(C)" J_BUILDER, append_char}, {0}};

static const Builtin concatenation_intrinsics[] = {
    {"simpleConcat", "(" J_OBJECT J_OBJECT ")" J_STRING, concatenate}, {0}};

static const Builtin latin1_leaves[] = {{"newString", "([BII)" J_STRING, new_string_leaf},
                                        {"regionMatchesCI", "([BI[BII)Z", match_ignoring_case},
                                        {0}};
static const Builtin concatenation_leaves[] = {
    {"simpleConcat", "(" J_OBJECT J_OBJECT ")" J_STRING, concatenate_leaf}, {0}};

void string_building_intrinsics_start(void) {
    leaves_register("java/lang/StringLatin1", latin1_leaves);
    leaves_register("java/lang/AbstractStringBuilder", builder_intrinsics);
    leaves_register("java/lang/StringConcatHelper", concatenation_leaves);
    intrinsics_register("java/lang/StringLatin1", latin1_intrinsics);
    intrinsics_register("java/lang/AbstractStringBuilder", builder_intrinsics);
    if (!compiler_is_enabled())
        intrinsics_register("java/lang/AbstractStringBuilder", builder_intrinsics_for_interpreter);
    intrinsics_register("java/lang/StringConcatHelper", concatenation_intrinsics);
}
