// The contents of a file in memory: physical frames, of which any may be missing and then reads as zeros.
// Empty when zeroed. Its user locks it, and keeps the file's size.
#pragma once

#include "kernel/base.h"

typedef struct {
    uintptr_t *frames;
    size_t capacity;
    size_t frame_count; // how many are not missing
} SparseContents;

void sparse_read(const SparseContents *contents, void *buffer, size_t size, uint64_t offset);
// Returns how much it wrote before memory ran low.
size_t sparse_write(SparseContents *contents, const void *buffer, size_t size, uint64_t offset);
// Makes everything from `offset` on read as zeros, and frees what it can.
void sparse_cut(SparseContents *contents, uint64_t offset);
// How much more all such contents may take.
size_t sparse_room(void);
