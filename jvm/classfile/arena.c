#include "jvm/classfile/arena.h"

#include <stdlib.h>
#include <string.h>

// Chunks start small because each hidden class has an arena of its own. With its header, a usual one is a
// power of two, of which malloc wastes nothing.
enum { ARENA_ALIGNMENT = 8, SMALLEST_CHUNK = 512, LARGEST_CHUNK = 16 * KIB };

typedef struct ArenaChunk {
    struct ArenaChunk *next;
    char contents[];
} ArenaChunk;

typedef struct ArenaCleanup {
    struct ArenaCleanup *next;
    void (*run)(void *argument);
    void *argument;
} ArenaCleanup;

static size_t total_size;

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->size += size;
    __atomic_fetch_add(&total_size, size, __ATOMIC_RELAXED);
    return chunk->contents;
}

static void keep_larger_room(Arena *arena, char *top, char *end) {
    if (end - top > arena->end - arena->top) {
        arena->top = top;
        arena->end = end;
    }
}

static char *allocate_in_new_chunk(Arena *arena, size_t size) {
    size_t wanted = MAX(SMALLEST_CHUNK, MIN(arena->size / 16, LARGEST_CHUNK));
    size_t usual_size = ((size_t)1 << (63 - __builtin_clzl(wanted))) - sizeof(ArenaChunk);
    size_t chunk_size = size > usual_size / 2 ? size : usual_size;
    char *memory = add_chunk(arena, chunk_size);
    if (memory)
        keep_larger_room(arena, memory + size, memory + chunk_size);
    return memory;
}

void *arena_allocate_unshared(Arena *arena, size_t size) {
    size = align_up(size ? size : 1, ARENA_ALIGNMENT);
    if (UNLIKELY(size > (size_t)(arena->end - arena->top)))
        return allocate_in_new_chunk(arena, size);
    arena->top += size;
    return arena->top - size;
}

void *arena_allocate(Arena *arena, size_t size) {
    SPIN_GUARD(&arena->lock);
    return arena_allocate_unshared(arena, size);
}

void *arena_copy(Arena *arena, const void *contents, size_t size) {
    void *copy = arena_allocate(arena, size);
    return copy && size ? memcpy(copy, contents, size) : copy;
}

bool arena_on_destroy(Arena *arena, void (*cleanup)(void *argument), void *argument) {
    ArenaCleanup *record = ARENA_NEW(arena, ArenaCleanup, 1);
    if (!record)
        return false;
    spin_lock(&arena->lock);
    *record = (ArenaCleanup){arena->cleanups, cleanup, argument};
    arena->cleanups = record;
    spin_unlock(&arena->lock);
    return true;
}

static void release_symbol(void *symbol) {
    symbol_release(symbol);
}

Symbol *arena_intern(Arena *arena, const char *text, size_t length) {
    Symbol *symbol = symbol_intern(text, length);
    if (symbol && arena_on_destroy(arena, release_symbol, symbol))
        return symbol;
    symbol_release(symbol);
    return NULL;
}

void arena_merge(Arena *into, Arena *from) {
    ArenaChunk **chunks_end = &from->chunks;
    while (*chunks_end)
        chunks_end = &(*chunks_end)->next;
    ArenaCleanup **cleanups_end = &from->cleanups;
    while (*cleanups_end)
        cleanups_end = &(*cleanups_end)->next;

    spin_lock(&into->lock);
    *chunks_end = into->chunks;
    into->chunks = from->chunks;
    *cleanups_end = into->cleanups;
    into->cleanups = from->cleanups;
    into->size += from->size;
    keep_larger_room(into, from->top, from->end);
    spin_unlock(&into->lock);
    *from = (Arena){0};
}

void arena_destroy(Arena *arena) {
    for (ArenaCleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        cleanup->run(cleanup->argument);
    for (ArenaChunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    __atomic_fetch_sub(&total_size, arena->size, __ATOMIC_RELAXED);
    *arena = (Arena){0};
}

size_t metaspace_size(void) {
    return __atomic_load_n(&total_size, __ATOMIC_RELAXED);
}
