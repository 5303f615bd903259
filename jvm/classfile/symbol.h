// Interned modified UTF-8: equal symbols are the same pointer. Nothing here blocks or collects.
#pragma once

#include "kernel/base.h"

typedef struct Symbol {
    struct Symbol *next;
    uint32_t hash;
    uint32_t reference_count;
    uint32_t length;
    char text[]; // NUL-terminated
} Symbol;

// These return a counted reference, or NULL when memory has run out.
Symbol *symbol_intern(const char *text, size_t length);
Symbol *symbol_from(const char *text);
Symbol *symbol_retain(Symbol *symbol);
void symbol_release(Symbol *symbol); // ignores NULL

bool symbol_equals(const Symbol *symbol, const char *text);

// For a whole constant pool at a time: the two functions below may be called only between these, and none of
// the ones above may. The lock is a spin lock.
void symbol_table_lock(void);
void symbol_table_unlock(void);
Symbol *symbol_intern_locked(const char *text, size_t length);
void symbol_release_locked(Symbol *symbol);

size_t symbol_count(void);
