// Small aids to failing cleanly, for the linker and jvm/invoke. Whatever throws can collect.
#pragma once

#include "jvm/classfile/symbol.h"
#include "jvm/runtime/exceptions.h"

// Returns `pointer`, having thrown OutOfMemoryError if it is NULL.
static inline void *or_out_of_memory(JavaThread *thread, void *pointer) {
    if (UNLIKELY(!pointer))
        throw_out_of_memory(thread, OUT_OF_METASPACE);
    return pointer;
}

// The same for a function that reports success.
static inline bool succeeded_or_out_of_memory(JavaThread *thread, bool succeeded) {
    return or_out_of_memory(thread, succeeded ? thread : NULL);
}

// Releases the symbol, which may be NULL, at the end of the C block.
#define SCOPED_SYMBOL __attribute__((cleanup(release_scoped_symbol))) Symbol *

static inline void release_scoped_symbol(Symbol *const *symbol) {
    symbol_release(*symbol);
}
