// Interned modified UTF-8: equal symbols are the same pointer. Nothing here blocks or collects.
#pragma once

#include "jvm/classfile/bytes.h"

typedef struct Symbol {
    struct Symbol *next;
    uint32_t hash;
    uint32_t reference_count;
    uint32_t length;
    uint8_t forms; // the parser's notes of what the text has passed for; a race may lose one
    char text[];   // NUL-terminated
} Symbol;

// These return a counted reference, or NULL when memory has run out.
Symbol *symbol_intern(const char *text, size_t length);
Symbol *symbol_from(const char *text);
Symbol *symbol_retain(Symbol *symbol);
void symbol_release(Symbol *symbol); // ignores NULL

bool symbol_equals(const Symbol *symbol, const char *text);

// The same for many at a time, which is much quicker.
enum { SYMBOL_BATCH_LIMIT = 32 };
// Leaves NULL for those that it had no memory for, and then returns false.
bool symbols_intern(Symbol **symbols, const Bytes *texts, size_t count);
void symbols_release(Symbol *const *symbols, size_t count);

size_t symbol_count(void);
