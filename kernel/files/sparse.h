// The contents of a file in memory: pages, of which any may be missing and then reads as zeros.
// Empty when zeroed. Its user locks it, and keeps the file's size.
#pragma once

#include "kernel/base.h"

enum { SPARSE_ROOT_COUNT = 8 };

// A tree of height 0 is a page of the file, and a higher one is a page of pointers to lower trees.
typedef struct {
    void *roots[SPARSE_ROOT_COUNT];
    unsigned height;
    size_t page_count; // of the file's own that are not missing
} SparseContents;

void sparse_read(const SparseContents *contents, void *buffer, size_t size, uint64_t offset);
// Returns how much it wrote before memory ran low.
size_t sparse_write(SparseContents *contents, const void *buffer, size_t size, uint64_t offset);
// Of `count` pages from `offset` on. False if one is missing.
bool sparse_find_frames(const SparseContents *contents, uint64_t offset, size_t count, uintptr_t *frames);
// Makes everything from `offset` on read as zeros, and frees what it can.
void sparse_cut(SparseContents *contents, uint64_t offset);
// How much more all such contents may take.
size_t sparse_room(void);
