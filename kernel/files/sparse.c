#include "kernel/files/sparse.h"

#include <string.h>

#include "kernel/physical.h"

// A full /tmp is an IOException, and must leave the program the memory to handle it.
#define MEMORY_RESERVE (8 * MIB)

enum { INDEX_BITS = 9, INDEX_ENTRIES = 1 << INDEX_BITS };
_Static_assert(INDEX_ENTRIES * sizeof(void *) == SMALL_PAGE_SIZE, "an index is a page");

size_t sparse_room(void) {
    size_t free_bytes = physical_free_bytes();
    return free_bytes > MEMORY_RESERVE ? free_bytes - MEMORY_RESERVE : 0;
}

static void *allocate_page(bool must_zero) {
    uintptr_t frame = sparse_room() == 0 ? 0 : physical_allocate(SMALL_PAGE_SIZE, SMALL_PAGE_SIZE);
    if (frame == 0)
        return NULL;
    return must_zero ? memset(physical_to_pointer(frame), 0, SMALL_PAGE_SIZE) : physical_to_pointer(frame);
}

// How many pages of the file a tree of this height spans.
static uint64_t span(unsigned height) {
    return UINT64_C(1) << INDEX_BITS * height;
}

static size_t position_of(uint64_t page, unsigned height) {
    return (page >> INDEX_BITS * height) % INDEX_ENTRIES;
}

static bool is_within(const SparseContents *contents, uint64_t page) {
    return page < SPARSE_ROOT_COUNT * span(contents->height);
}

static char *page_at(const SparseContents *contents, uint64_t offset) {
    uint64_t page = offset / SMALL_PAGE_SIZE;
    void *tree = is_within(contents, page) ? contents->roots[position_of(page, contents->height)] : NULL;
    for (unsigned height = contents->height; tree != NULL && height > 0; height--)
        tree = ((void **)tree)[position_of(page, height - 1)];
    return tree;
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

bool sparse_find_frames(const SparseContents *contents, uint64_t offset, size_t count, uintptr_t *frames) {
    for (size_t i = 0; i < count; i++) {
        const char *page = page_at(contents, offset + (i * SMALL_PAGE_SIZE));
        if (page == NULL)
            return false;
        frames[i] = physical_from_pointer(page);
    }
    return true;
}

static bool add_level(SparseContents *contents) {
    void **index = allocate_page(true);
    if (index == NULL)
        return false;
    memcpy(index, contents->roots, sizeof contents->roots);
    *contents = (SparseContents){{index}, contents->height + 1, contents->page_count};
    return true;
}

static char *add_page(SparseContents *contents, uint64_t offset, bool must_zero) {
    uint64_t page = offset / SMALL_PAGE_SIZE;
    while (!is_within(contents, page))
        if (!add_level(contents))
            return NULL;
    void **link = &contents->roots[position_of(page, contents->height)];
    for (unsigned height = contents->height; height > 0; height--) {
        if (*link == NULL && (*link = allocate_page(true)) == NULL)
            return NULL;
        link = (void **)*link + position_of(page, height - 1);
    }
    *link = allocate_page(must_zero);
    contents->page_count += *link != NULL;
    return *link;
}

size_t sparse_write(SparseContents *contents, const void *buffer, size_t size, uint64_t offset) {
    for (size_t done = 0, count; done < size; done += count) {
        size_t skipped = (offset + done) % SMALL_PAGE_SIZE;
        count = MIN(SMALL_PAGE_SIZE - skipped, size - done);
        char *page =
            page_at(contents, offset + done) ?: add_page(contents, offset + done, count < SMALL_PAGE_SIZE);
        if (page == NULL)
            return done;
        memcpy(page + skipped, (const char *)buffer + done, count);
    }
    return size;
}

// Keeps only the first `kept` pages of a row of trees.
// NOLINTNEXTLINE(misc-no-recursion): one call for each level, of which there are at most six
static void prune(SparseContents *contents, void **trees, size_t count, unsigned height, uint64_t kept) {
    for (size_t i = kept / span(height); i < count; i++) {
        if (trees[i] == NULL)
            continue;
        uint64_t kept_here = kept - MIN(kept, i * span(height));
        if (height > 0)
            prune(contents, trees[i], INDEX_ENTRIES, height - 1, kept_here);
        if (kept_here == 0) {
            physical_free(physical_from_pointer(trees[i]), SMALL_PAGE_SIZE);
            trees[i] = NULL;
            contents->page_count -= height == 0;
        }
    }
}

void sparse_cut(SparseContents *contents, uint64_t offset) {
    size_t kept = offset % SMALL_PAGE_SIZE;
    char *last_page = page_at(contents, offset);
    if (kept > 0 && last_page != NULL)
        memset(last_page + kept, 0, SMALL_PAGE_SIZE - kept);
    prune(contents, contents->roots, SPARSE_ROOT_COUNT, contents->height,
          align_up(offset, SMALL_PAGE_SIZE) / SMALL_PAGE_SIZE);
    if (offset == 0)
        contents->height = 0;
}
