#include "kernel/address_space.h"

#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/physical.h"

typedef struct {
    uintptr_t start, end;
    SpinLock lock;
    uint64_t *used;     // a bit for each granule
    size_t first_free;  // no granule below is free
    size_t initialized; // bits; the rest are cleared when first needed, which shortens the boot
} Arena;

static Arena low_arena, high_arena;

static size_t granules(size_t size) {
    return align_up(size, ADDRESS_SPACE_GRANULE) / ADDRESS_SPACE_GRANULE;
}

static void initialize_arena(Arena *arena, uintptr_t start, uintptr_t end) {
    size_t bitmap_size = align_up(bitmap_bytes(granules(end - start)), SMALL_PAGE_SIZE);
    uintptr_t bitmap = physical_allocate(bitmap_size, SMALL_PAGE_SIZE);
    if (!bitmap)
        panic_out_of_memory();
    *arena = (Arena){.start = start, .end = end, .used = physical_to_pointer(bitmap)};
}

void address_space_initialize(uintptr_t low_arena_end, uintptr_t high_arena_start) {
    initialize_arena(&low_arena, LOW_ARENA_START, low_arena_end);
    initialize_arena(&high_arena, high_arena_start, high_arena_start + HIGH_ARENA_SIZE);
}

static size_t find_room(Arena *arena, size_t count, size_t alignment, size_t limit) {
    for (;;) {
        size_t end = MIN(arena->initialized, limit);
        arena->first_free = bitmap_find(arena->used, arena->first_free, arena->initialized, false);
        size_t first = bitmap_find_clear_run(arena->used, arena->first_free, end, count, alignment);
        if (first != BITMAP_NO_RUN || end == limit)
            return first;
        size_t more = align_up(MIN(count + alignment, limit - end), 8 * SMALL_PAGE_SIZE);
        memset(arena->used + arena->initialized / 64, 0, more / 8);
        arena->initialized += more;
    }
}

static void *reserve(Arena *arena, size_t size, uintptr_t limit) {
    limit = MIN(limit, arena->end);
    if (size == 0 || limit < arena->start || size > limit - arena->start)
        return NULL;
    size_t count = granules(size), alignment = size >= LARGE_PAGE_SIZE ? granules(LARGE_PAGE_SIZE) : 1;
    spin_lock(&arena->lock);
    size_t first = find_room(arena, count, alignment, (limit - arena->start) / ADDRESS_SPACE_GRANULE);
    if (first != BITMAP_NO_RUN)
        bitmap_change(arena->used, first, count, true);
    spin_unlock(&arena->lock);
    return first == BITMAP_NO_RUN ? NULL : (void *)(arena->start + first * ADDRESS_SPACE_GRANULE);
}

void *virtual_reserve(size_t size) {
    return reserve(&high_arena, size, UINTPTR_MAX);
}

void *virtual_reserve_below(size_t size, uintptr_t limit) {
    return reserve(&low_arena, size, limit);
}

void address_space_free(void *start, size_t size) {
    Arena *arena = (uintptr_t)start < low_arena.end ? &low_arena : &high_arena;
    size_t first = granules((uintptr_t)start - arena->start);
    spin_lock(&arena->lock);
    bitmap_change(arena->used, first, granules(size), false);
    arena->first_free = MIN(arena->first_free, first);
    spin_unlock(&arena->lock);
}

bool address_space_contains(uintptr_t address) {
    return (address >= low_arena.start && address < low_arena.end) ||
           (address >= high_arena.start && address < high_arena.end);
}
