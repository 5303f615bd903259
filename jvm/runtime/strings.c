#include "jvm/runtime/strings.h"

#include "jvm/heap/allocate.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/well_known.h"
#include "jvm/runtime/native_memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    FIRST_HIGH_SURROGATE = 0xd800,
    FIRST_LOW_SURROGATE = 0xdc00,
    FIRST_SUPPLEMENTARY = 0x10000,
    LAST_CODE_POINT = 0x10ffff,
};

// Small objects nearly always fit in the core's buffer, and then need no handle.
static Ref allocate_quickly(size_t size) {
    const Class *array_class = array_classes[TYPE_BYTE], *string_class = LOADED_CLASS(String);
    const Tlab *tlab = tlab_current();
    size_t bytes_size = array_size(array_class, size);
    if (bytes_size + string_class->instance_size > (size_t)(tlab->end - tlab->top))
        return 0;
    Ref string = allocate_in_tlab(string_class, string_class->instance_size),
        bytes = allocate_in_tlab(array_class, bytes_size);
    FIELD_AT(int32_t, bytes, ARRAY_LENGTH_OFFSET) = (int32_t)size;
    SET_REF(string, String, value, bytes);
    return string;
}

static Ref allocate_slowly(JavaThread *thread, size_t size) {
    HANDLE_SCOPE(thread);
    Handle bytes = handle_new(thread, allocate_array(thread, array_classes[TYPE_BYTE], (int32_t)size));
    Ref string = *bytes ? allocate_instance(thread, LOADED_CLASS(String)) : 0;
    if (string)
        SET_REF(string, String, value, *bytes);
    return string;
}

Ref string_allocate(JavaThread *thread, size_t length, bool is_utf16) {
    size_t size = length << is_utf16;
    if (size > INT32_MAX) {
        throw_out_of_memory(thread, OUT_OF_ARRAY_SIZE);
        return 0;
    }
    Ref string = allocate_quickly(size) ?: allocate_slowly(thread, size);
    if (string)
        KNOWN_FIELD(uint8_t, string, String, coder) = is_utf16;
    return string;
}

static void *characters_of(Ref string) {
    return ARRAY_ELEMENTS(uint8_t, GET_REF(string, String, value));
}

Ref string_from_utf16(JavaThread *thread, const uint16_t *units, size_t length) {
    uint16_t all_bits = 0;
    for (size_t i = 0; i < length; i++)
        all_bits |= units[i];
    bool is_utf16 = all_bits > UINT8_MAX;
    Ref string = string_allocate(thread, length, is_utf16);
    if (!string)
        return 0;
    uint8_t *characters = characters_of(string);
    if (is_utf16)
        memcpy(characters, units, length * sizeof *units);
    else
        for (size_t i = 0; i < length; i++)
            characters[i] = (uint8_t)units[i];
    return string;
}

static uint32_t decode_code_point(const uint8_t **cursor, const uint8_t *end) {
    uint32_t lead = *(*cursor)++;
    if (lead < 0x80)
        return lead;
    int following = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead >= 0xf8 || end - *cursor < following)
        return REPLACEMENT_CHARACTER;
    uint32_t code_point = lead & (0x3f >> following);
    for (int i = 0; i < following; i++) {
        if (((*cursor)[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        code_point = code_point << 6 | ((*cursor)[i] & 0x3f);
    }
    *cursor += following;
    return code_point > LAST_CODE_POINT ? REPLACEMENT_CHARACTER : code_point;
}

static size_t decode_utf8(const uint8_t *text, size_t size, uint16_t *units) {
    size_t length = 0;
    for (const uint8_t *end = text + size; text < end;) {
        uint32_t code_point = decode_code_point(&text, end);
        if (code_point >= FIRST_SUPPLEMENTARY) {
            units[length++] = FIRST_HIGH_SURROGATE + ((code_point - FIRST_SUPPLEMENTARY) >> 10);
            code_point = FIRST_LOW_SURROGATE + (code_point & 0x3ff);
        }
        units[length++] = code_point;
    }
    return length;
}

Ref string_from_bytes(JavaThread *thread, const char *text, size_t size) {
    if (bytes_are_plain(text, size)) {
        Ref string = string_allocate(thread, size, false);
        if (string && size)
            memcpy(characters_of(string), text, size);
        return string;
    }
    uint16_t *units = native_allocate(thread, size * sizeof *units);
    if (!units)
        return 0;
    Ref string = string_from_utf16(thread, units, decode_utf8((const uint8_t *)text, size, units));
    free(units);
    return string;
}

Ref string_from_utf8(JavaThread *thread, const char *text) {
    return text ? string_from_bytes(thread, text, strlen(text)) : 0;
}

Ref string_from_symbol(JavaThread *thread, const Symbol *symbol) {
    return symbol ? string_from_bytes(thread, symbol->text, symbol->length) : 0;
}

Ref string_array_from_utf8(JavaThread *thread, const char *const *texts, size_t count) {
    Class *array_class = class_array_of(thread, LOADED_CLASS(String));
    if (!array_class)
        return 0;
    HANDLE_SCOPE(thread);
    Handle array = handle_new(thread, allocate_array(thread, array_class, (int32_t)count));
    for (size_t i = 0; *array && i < count; i++) {
        Ref string = string_from_utf8(thread, texts[i]);
        if (texts[i] && !string)
            return 0;
        array_set_ref(*array, i, string);
    }
    return *array;
}

StringView string_view(Ref string) {
    if (UNLIKELY(!GET_REF(string, String, value))) // from JNI's AllocObject, or Unsafe
        return (StringView){.data = ""};
    bool is_utf16 = KNOWN_FIELD(uint8_t, string, String, coder);
    return (StringView){characters_of(string), array_length(GET_REF(string, String, value)) >> is_utf16,
                        is_utf16};
}

static size_t modified_utf8_width(uint32_t code_point) {
    return code_point - 1 < 0x7f ? 1 : code_point < 0x800 ? 2 : code_point < FIRST_SUPPLEMENTARY ? 3 : 4;
}

static char *encode_code_point(char *cursor, uint32_t code_point) {
    static const uint8_t lead_bits[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t width = modified_utf8_width(code_point);
    for (size_t i = width - 1; i > 0; i--, code_point >>= 6)
        cursor[i] = (char)(0x80 | (code_point & 0x3f));
    cursor[0] = (char)(lead_bits[width] | code_point);
    return cursor + width;
}

static bool view_is_plain(StringView view) {
    return !view.is_utf16 && bytes_are_plain(view.data, view.length);
}

size_t string_view_modified_utf8_size(StringView view) {
    if (view_is_plain(view))
        return view.length;
    size_t size = 0;
    for (size_t i = 0; i < view.length; i++)
        size += modified_utf8_width(string_view_at(view, i));
    return size;
}

void string_view_to_modified_utf8(StringView view, char *buffer) {
    if (view_is_plain(view))
        buffer = mempcpy(buffer, view.data, view.length);
    else
        for (size_t i = 0; i < view.length; i++)
            buffer = encode_code_point(buffer, string_view_at(view, i));
    *buffer = '\0';
}

static bool is_surrogate_pair(StringView view, size_t index) {
    return index + 1 < view.length && (string_view_at(view, index) & 0xfc00) == FIRST_HIGH_SURROGATE &&
           (string_view_at(view, index + 1) & 0xfc00) == FIRST_LOW_SURROGATE;
}

// A NUL keeps its two-byte form, so that it cannot cut a path short.
static void write_utf8(StringView view, char *buffer) {
    for (size_t i = 0; i < view.length; i++) {
        uint32_t code_point = string_view_at(view, i);
        if (is_surrogate_pair(view, i))
            code_point =
                FIRST_SUPPLEMENTARY + ((code_point & 0x3ff) << 10) + (string_view_at(view, ++i) & 0x3ff);
        buffer = encode_code_point(buffer, code_point);
    }
    *buffer = '\0';
}

void string_view_to_utf16(StringView view, uint16_t *buffer) {
    for (size_t i = 0; i < view.length; i++)
        buffer[i] = string_view_at(view, i);
}

bool string_equals(Ref first, Ref second) {
    StringView a = string_view(first), b = string_view(second);
    return a.length == b.length && a.is_utf16 == b.is_utf16 &&
           memcmp(a.data, b.data, (size_t)a.length << a.is_utf16) == 0;
}

uint32_t string_hash(Ref string) {
    uint32_t hash = KNOWN_FIELD(uint32_t, string, String, hash);
    if (hash)
        return hash;
    StringView view = string_view(string);
    size_t i = 0;
    for (const uint8_t *at = view.data; !view.is_utf16 && i + 4 <= view.length; i += 4)
        hash = 31 * 31 * 31 * 31 * hash + ((31 * at[i] + at[i + 1]) * 31 * 31 + 31 * at[i + 2] + at[i + 3]);
    for (; i < view.length; i++)
        hash = 31 * hash + string_view_at(view, i);
    return hash;
}

// UTF-8 is never longer than modified UTF-8.
static char *encode(JavaThread *thread, Ref string, void (*write)(StringView, char *)) {
    StringView view = string_view(string);
    char *text = native_allocate(thread, string_view_modified_utf8_size(view) + 1);
    if (text)
        write(view, text);
    return text;
}

char *string_to_modified_utf8(JavaThread *thread, Ref string) {
    return encode(thread, string, string_view_to_modified_utf8);
}

char *string_to_utf8(JavaThread *thread, Ref string) {
    return encode(thread, string, write_utf8);
}

Symbol *string_to_symbol(JavaThread *thread, Ref string) {
    StringView view = string_view(string);
    char *text = NULL;
    if (!view_is_plain(view) && !(text = string_to_modified_utf8(thread, string)))
        return NULL;
    Symbol *symbol = text ? symbol_from(text) : symbol_intern(view.data, view.length);
    free(text);
    if (!symbol)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return symbol;
}
