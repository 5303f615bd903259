// Address space: ranges are reserved first, and then backed with pages from the physical page allocator.
// Nothing here blocks or is a preemption point, so all of it may be called in a stopped world.
#pragma once

#include "kernel/base.h"

#define SMALL_PAGE_SIZE (4 * KIB)
#define LARGE_PAGE_SIZE (2 * MIB)

// These return NULL when there is no room. A range of a large page or more starts on a large page boundary.
void *virtual_reserve(size_t size);
// The lowest free range that ends at or below `limit`, for addresses that must fit in few bits.
void *virtual_reserve_below(size_t size, uintptr_t limit);
// Decommits the range, which must be a whole reservation, and forgets it.
void virtual_release(void *start, size_t size);

typedef enum {
    COMMIT_ZEROED = 0,
    COMMIT_UNINITIALIZED = 1, // the caller overwrites the contents
} CommitContents;

// Backs an uncommitted range with writable pages, large ones where alignment and free memory allow. All or
// nothing.
Status virtual_commit(void *start, size_t size, CommitContents contents);
// For stacks: each page gets a zeroed frame when first accessed, by way of virtual_touch.
Status virtual_commit_on_touch(void *start, size_t size);
// Returns false if the page was not waiting for a frame.
bool virtual_touch(const void *address);
// virtual_commit calls `reclaimer` when memory is short, with whatever locks its caller holds.
void virtual_set_reclaimer(void (*reclaimer)(size_t wanted_free_bytes));
// Returns the range's pages, if it has any. A later access faults.
void virtual_decommit(void *start, size_t size);
// Moves the pages behind `from` to the uncommitted range at `to`, without copying them.
Status virtual_move(void *from, void *to, size_t size);

typedef enum { PROTECT_NONE = 0, PROTECT_READ = 1, PROTECT_WRITE = 2, PROTECT_EXECUTE = 4 } Protection;
Status virtual_protect(void *start, size_t size, Protection protection);

// Hands frames from physical_allocate, already filled, to the uncommitted range at `start`. No core sees the
// range without its contents. On failure the frames remain the caller's; EEXIST if a page was committed.
Status virtual_install(void *start, uintptr_t frames, size_t size, Protection protection);
// Shows frames that remain their owner's, read-only, in the uncommitted range at `start`, until that is
// decommitted. They must not change meanwhile, since the hosted port shows a copy.
Status virtual_show(void *start, const uintptr_t *frames, size_t count);
bool virtual_is_committed(const void *address);
// Whether the page is committed or shown.
bool virtual_is_resident(const void *address);

// A waiting core is left out of TLB shootdowns, and flushes once when its wait ends. So in a stopped world,
// all the edits between two rounds of work cost the other cores one flush and no IPI.

size_t physical_total_bytes(void);
size_t physical_free_bytes(void);
