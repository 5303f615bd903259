#include "kernel/files/sparse.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/physical.h"

// A full /tmp is an IOException, and must leave the program the memory to handle it.
#define MEMORY_RESERVE (8 * MIB)

size_t sparse_room(void) {
    size_t free_bytes = physical_free_bytes();
    return free_bytes > MEMORY_RESERVE ? free_bytes - MEMORY_RESERVE : 0;
}

static char *page_at(const SparseContents *contents, uint64_t offset) {
    size_t index = offset / SMALL_PAGE_SIZE;
    return index < contents->capacity && contents->frames[index] != 0
               ? physical_to_pointer(contents->frames[index])
               : NULL;
}

void sparse_read(const SparseContents *contents, void *buffer, size_t size, uint64_t offset) {
    for (size_t done = 0, count; done < size; done += count) {
        size_t skipped = (offset + done) % SMALL_PAGE_SIZE;
        count = MIN(SMALL_PAGE_SIZE - skipped, size - done);
        const char *page = page_at(contents, offset + done);
        if (page == NULL)
            memset((char *)buffer + done, 0, count);
        else
            memcpy((char *)buffer + done, page + skipped, count);
    }
}

static bool make_room(SparseContents *contents, size_t index) {
    if (index < contents->capacity)
        return true;
    size_t capacity = index + 1 + (index / 2);
    uintptr_t *grown =
        capacity < sparse_room() / sizeof *grown ? realloc(contents->frames, capacity * sizeof *grown) : NULL;
    if (grown == NULL)
        return false;
    memset(grown + contents->capacity, 0, (capacity - contents->capacity) * sizeof *grown);
    contents->frames = grown;
    contents->capacity = capacity;
    return true;
}

static char *add_page(SparseContents *contents, uint64_t offset, bool must_zero) {
    size_t index = offset / SMALL_PAGE_SIZE;
    if (sparse_room() == 0 || !make_room(contents, index))
        return NULL;
    contents->frames[index] = physical_allocate(SMALL_PAGE_SIZE, SMALL_PAGE_SIZE);
    char *page = page_at(contents, offset);
    contents->frame_count += page != NULL;
    return page != NULL && must_zero ? memset(page, 0, SMALL_PAGE_SIZE) : page;
}

size_t sparse_write(SparseContents *contents, const void *buffer, size_t size, uint64_t offset) {
    for (size_t done = 0, count; done < size; done += count) {
        size_t skipped = (offset + done) % SMALL_PAGE_SIZE;
        count = MIN(SMALL_PAGE_SIZE - skipped, size - done);
        char *page = page_at(contents, offset + done);
        if (page == NULL)
            page = add_page(contents, offset + done, count < SMALL_PAGE_SIZE);
        if (page == NULL)
            return done;
        memcpy(page + skipped, (const char *)buffer + done, count);
    }
    return size;
}

void sparse_cut(SparseContents *contents, uint64_t offset) {
    size_t kept = offset % SMALL_PAGE_SIZE;
    char *last_page = page_at(contents, offset);
    if (kept > 0 && last_page != NULL)
        memset(last_page + kept, 0, SMALL_PAGE_SIZE - kept);
    for (size_t index = align_up(offset, SMALL_PAGE_SIZE) / SMALL_PAGE_SIZE; index < contents->capacity;
         index++)
        if (contents->frames[index] != 0) {
            physical_free(contents->frames[index], SMALL_PAGE_SIZE);
            contents->frames[index] = 0;
            contents->frame_count--;
        }
    if (offset == 0) {
        free(contents->frames);
        *contents = (SparseContents){0};
    }
}
