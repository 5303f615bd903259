// The four-level page tables of x86-64 (Intel SDM volume 3, section 4.5). Booted, the processor walks them.
// Hosted, they are the account of which frames are in use, and the port has Linux follow each edit.
//
// A table that becomes empty is freed. Tables come from the reserve of frames, so no edit fails.
#pragma once

#include "kernel/page_moves.h"
#include "kernel/virtual.h"

typedef uint64_t PageEntry;

enum {
    PAGE_PRESENT = 1 << 0,
    PAGE_WRITABLE = 1 << 1,
    PAGE_WRITE_THROUGH = 1 << 3,
    PAGE_CACHE_DISABLE = 1 << 4,
    PAGE_ACCESSED = 1 << 5,
    PAGE_DIRTY = 1 << 6,
    PAGE_LARGE = 1 << 7,
    // The processor ignores these two.
    PAGE_COMMITTED = 1 << 9, // the frame returns to the allocator when unmapped
    PAGE_ON_TOUCH = 1 << 10, // gets a frame at the first access
};
#define PAGE_NO_EXECUTE ((PageEntry)1 << 63)
#define PAGE_FRAME_MASK ((PageEntry)0x000FFFFFFFFFF000)

enum { PAGE_TABLE_ENTRIES = 512, PAGE_TABLE_TOP_LEVEL = 3 }; // small pages are at level 0

static inline size_t page_table_span(unsigned level) {
    return SMALL_PAGE_SIZE << 9 * level;
}

static inline size_t page_table_index(uintptr_t address, unsigned level) {
    return address / page_table_span(level) % PAGE_TABLE_ENTRIES;
}

// Accessed and dirty are set from the start, which spares the processor from writing them.
static inline PageEntry page_table_flags(Protection protection) {
    return PAGE_ACCESSED | PAGE_DIRTY | (protection != PROTECT_NONE ? PAGE_PRESENT : 0) |
           (protection & PROTECT_WRITE ? PAGE_WRITABLE : 0) |
           (protection & PROTECT_EXECUTE ? 0 : PAGE_NO_EXECUTE);
}

extern uintptr_t page_table_root; // a physical address, set by the port

// The entry of the page that holds `address`, or NULL. Takes no lock. `page_size` may be NULL.
PageEntry *page_table_find(const void *address, size_t *page_size);

// Callers of the rest hold this lock.
void page_table_lock(void);
void page_table_unlock(void);

// Fills the empty entries of a range with consecutive frames, on large pages where both are aligned.
// An entry without a frame is repeated.
void page_table_map(uintptr_t start, size_t size, PageEntry first);
// Frees the committed frames, once no core can reach them.
void page_table_unmap(uintptr_t start, size_t size);
void page_table_move(const PageMove *moves, size_t count);
void page_table_protect(uintptr_t start, size_t size, Protection protection);
