// java.lang.String, to and from the forms that C code uses.
#pragma once

#include "jvm/heap/object.h"

// These can collect, and return null with an exception pending if they fail. The text is not in the heap.
Ref string_from_utf16(JavaThread *thread, const uint16_t *units, size_t length);
// Takes UTF-8 and modified UTF-8 alike. A malformed byte becomes U+FFFD.
Ref string_from_bytes(JavaThread *thread, const char *text, size_t size);
// The same for NUL-terminated text. NULL gives null, with no exception.
Ref string_from_utf8(JavaThread *thread, const char *text);
Ref string_from_symbol(JavaThread *thread, const Symbol *symbol);
Ref string_array_from_utf8(JavaThread *thread, const char *const *texts, size_t count);
// The caller fills in the characters before its next safepoint.
Ref string_allocate(JavaThread *thread, size_t length, bool is_utf16);

// A string's characters, good until the next safepoint. Nothing from here on collects.
typedef struct {
    const void *data; // Latin-1 bytes or UTF-16 units
    uint32_t length;  // in characters
    bool is_utf16;
} StringView;

StringView string_view(Ref string);

static inline uint16_t string_view_at(StringView view, size_t index) {
    return view.is_utf16 ? ((const uint16_t *)view.data)[index] : ((const uint8_t *)view.data)[index];
}

static inline StringView string_view_part(StringView view, uint32_t start, uint32_t length) {
    return (StringView){(const char *)view.data + ((size_t)start << view.is_utf16), length, view.is_utf16};
}

// In bytes, without the NUL.
size_t string_view_modified_utf8_size(StringView view);
// Writes a final NUL too.
void string_view_to_modified_utf8(StringView view, char *buffer);
void string_view_to_utf16(StringView view, uint16_t *buffer);

bool string_equals(Ref first, Ref second);
// String.hashCode.
uint32_t string_hash(Ref string);

// These return NULL, with OutOfMemoryError pending, if they fail; only then can they collect.
// The caller frees the text. Modified UTF-8 suits class files and JNI, and UTF-8 suits paths and output.
char *string_to_modified_utf8(JavaThread *thread, Ref string);
char *string_to_utf8(JavaThread *thread, Ref string);
// The caller releases the symbol.
Symbol *string_to_symbol(JavaThread *thread, Ref string);
