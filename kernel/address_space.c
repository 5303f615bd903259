#include "kernel/address_space.h"

#include <string.h>

#include "kernel/bitmap.h"
#include "kernel/lock.h"
#include "kernel/panic.h"
#include "kernel/physical.h"

// Reservations of a gigabyte or more have a part of the high arena to themselves, with a bit for each
// gigabyte. Among the others, they would lengthen every search.
#define FINE_PART_SIZE (256 * GIB)
#define COARSE_GRANULE GIB

// No free run of `count` granules starts below `from`. Otherwise each thread's stacks would be sought among
// the gaps that aligning all the others has left.
typedef struct {
    size_t count, alignment, from;
} Hint;

enum { HINT_COUNT = 7 };

typedef struct {
    uintptr_t start, end;
    size_t granule;
    SpinLock lock;
    uint64_t *used;         // a bit for each granule
    Hint hints[HINT_COUNT]; // by count
    size_t initialized;     // bits; the rest are cleared when first needed, which shortens the boot
} Arena;

enum { LOW, FINE, COARSE, ARENA_COUNT };
static Arena arenas[ARENA_COUNT];

static size_t granules(const Arena *arena, size_t size) {
    return (size + arena->granule - 1) / arena->granule;
}

static void initialize_arena(Arena *arena, uintptr_t start, uintptr_t end, size_t granule) {
    size_t bitmap_size = align_up(bitmap_bytes((end - start) / granule), SMALL_PAGE_SIZE);
    uintptr_t bitmap = physical_allocate(bitmap_size, SMALL_PAGE_SIZE);
    if (!bitmap)
        panic_out_of_memory();
    *arena = (Arena){.start = start, .end = end, .granule = granule, .used = physical_to_pointer(bitmap)};
}

void address_space_initialize(uintptr_t low_arena_end, uintptr_t high_arena_start) {
    uintptr_t coarse_start = high_arena_start + FINE_PART_SIZE;
    initialize_arena(&arenas[LOW], LOW_ARENA_START, low_arena_end, ADDRESS_SPACE_GRANULE);
    initialize_arena(&arenas[FINE], high_arena_start, coarse_start, ADDRESS_SPACE_GRANULE);
    initialize_arena(&arenas[COARSE], coarse_start, high_arena_start + HIGH_ARENA_SIZE, COARSE_GRANULE);
}

static size_t find_room(Arena *arena, size_t count, size_t alignment, size_t limit) {
    Hint *hint = &arena->hints[count % HINT_COUNT];
    if (hint->count != count || hint->alignment != alignment)
        *hint = (Hint){count, alignment, 0};
    for (;;) {
        size_t end = MIN(arena->initialized, limit);
        size_t first = bitmap_find_clear_run(arena->used, hint->from, end, count, alignment);
        if (first != BITMAP_NO_RUN)
            hint->from = first;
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
    size_t count = granules(arena, size);
    size_t alignment = size >= LARGE_PAGE_SIZE ? granules(arena, LARGE_PAGE_SIZE) : 1;
    SPIN_GUARD(&arena->lock);
    size_t first = find_room(arena, count, alignment, (limit - arena->start) / arena->granule);
    if (first == BITMAP_NO_RUN)
        return NULL;
    bitmap_change(arena->used, first, count, true);
    return (void *)(arena->start + first * arena->granule);
}

void *virtual_reserve(size_t size) {
    return reserve(&arenas[size < COARSE_GRANULE ? FINE : COARSE], size, UINTPTR_MAX);
}

void *virtual_reserve_below(size_t size, uintptr_t limit) {
    return reserve(&arenas[LOW], size, limit);
}

static Arena *arena_of(uintptr_t address) {
    for (Arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++)
        if (address >= arena->start && address < arena->end)
            return arena;
    return NULL;
}

void address_space_free(void *start, size_t size) {
    Arena *arena = arena_of((uintptr_t)start);
    ASSERT(arena);
    size_t first = granules(arena, (uintptr_t)start - arena->start);
    SPIN_GUARD(&arena->lock);
    bitmap_change(arena->used, first, granules(arena, size), false);
    for (Hint *hint = arena->hints; hint < arena->hints + HINT_COUNT; hint++)
        hint->from = MIN(hint->from, first - MIN(first, hint->count));
}

bool address_space_contains(uintptr_t address) {
    return arena_of(address) != NULL;
}
