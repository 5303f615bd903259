// Runs of bits, for the allocators of frames and of addresses. A set bit is a unit in use.
#pragma once

#include "kernel/base.h"

#define BITMAP_NO_RUN SIZE_MAX

static inline size_t bitmap_bytes(size_t bit_count) {
    return align_up(bit_count, 64) / 8;
}

// The first bit in [from, to) that has `value`, or `to`.
size_t bitmap_find(const uint64_t *bitmap, size_t from, size_t to, bool value);
// The lowest run of clear bits within [from, to) that starts at a multiple of `alignment`.
size_t bitmap_find_clear_run(const uint64_t *bitmap, size_t from, size_t to, size_t length, size_t alignment);
// Panics if a bit already has `value`, which would be a double allocation or a double free.
void bitmap_change(uint64_t *bitmap, size_t from, size_t length, bool value);
