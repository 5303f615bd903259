// Memory outside the heap, for code that reports a shortage to Java.
#pragma once

#include "jvm/runtime/exceptions.h"

#include <stdlib.h>

// The caller frees it. NULL with OutOfMemoryError pending; only then can it collect.
static inline void *native_allocate(JavaThread *thread, size_t size) {
    void *memory = malloc(MAX(size, 1));
    if (!memory)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return memory;
}
