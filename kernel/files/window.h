// What the two halves of the pager share: pager.c keeps the windows, and window.c their pages. The pager's
// lock guards all of it, and is held across the drivers' reads and writes, which poll.
#pragma once

#include "kernel/files/pager.h"
#include "kernel/list.h"
#include "kernel/virtual.h"

#define CHUNK_SIZE (64 * KIB)

typedef enum {
    CHUNK_ABSENT,
    CHUNK_BORROWED, // shows the frames of a file in memory, until the first store
    CHUNK_CLEAN,
    CHUNK_DIRTY,
    CHUNK_PRIVATE, // its stores have nowhere to go, so it is never evicted
} ChunkState;

typedef struct {
    uint8_t state;
    uint8_t page_count; // of those that are resident: the first ones, as far as the file then went
} Chunk;

struct Window {
    Window *next; // of the same file
    ListNode among_all;
    PagedFile *file;
    File *opener;
    FileHandle handle;
    char *start;
    size_t slot_count;
    unsigned users;
    bool is_shared, is_writable;
    Chunk *chunks; // as far as the window has been mapped
    size_t chunk_count;
};

void window_add(Window *window);
// Writes back what it can, and frees all pages.
void window_remove(Window *window);

// Makes the access possible, if need be with a lent page. False if no mapping allows it.
bool window_allow_access(Window *window, uint64_t offset, bool is_write);
// The pages that were lent fault again.
void window_recall_lent_pages(void);

// These act on all the chunks that the range touches. `size` may reach beyond the window.
Status window_write_back(Window *window, uint64_t offset, size_t size);
Status window_evict(Window *window, uint64_t offset, size_t size);
// Drops all that lies beyond the end of the file, even private stores.
void window_cut(Window *window);

void window_write_back_all(void);
// Frees clean pages, and so calls no driver.
void window_reclaim(size_t wanted_free_bytes);
