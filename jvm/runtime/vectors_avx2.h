// The loops of vector_loops.h, compiled for AVX2. Only vectors.h calls them.
#pragma once

#include "kernel/base.h"

// Chooses between them and SSE2, which is used until then.
void vectors_start(void);
// The count from which they are used, or SIZE_MAX.
extern size_t vectors_avx2_threshold;

#define VECTOR_LOOPS(X) \
    X(equal_bytes) X(other_bytes) X(other_chars) X(ascii) X(widening) X(narrowing) X(filling)

#define X(name) size_t vectors_avx2_##name(void *first, const void *second, size_t count, uint64_t operand);
VECTOR_LOOPS(X)
#undef X
void vectors_avx2_moving(char *to, const char *from, size_t size);
