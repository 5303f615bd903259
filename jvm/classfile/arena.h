// Arenas hold a loader's metadata, which is freed all at once when the loader dies. Together they are what
// Java calls the metaspace.
//
// An arena is ready to use when zeroed, and any thread may allocate from it. Only metaspace_make_room blocks
// or collects.
#pragma once

#include "jvm/classfile/symbol.h"
#include "jvm/classfile/types.h"
#include "kernel/lock.h"

typedef struct {
    SpinLock lock;
    char *top, *end;
    size_t size; // of all chunks
    struct ArenaChunk *chunks;
    struct ArenaCleanup *cleanups;
} Arena;

// Zeroed, and aligned to 8 bytes. NULL when memory has run out, and never merely because `size` is 0.
void *arena_allocate(Arena *arena, size_t size);
#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))
// The same, without the lock, for an arena that only one thread knows.
void *arena_allocate_unshared(Arena *arena, size_t size);
#define UNSHARED_NEW(arena, type, count) ((type *)arena_allocate_unshared(arena, sizeof(type) * (count)))
void *arena_copy(Arena *arena, const void *contents, size_t size);
// A symbol that lives as long as the arena. NULL when memory has run out.
Symbol *arena_intern(Arena *arena, const char *text, size_t length);
// Has arena_destroy call `cleanup` before it frees anything. False when memory has run out.
bool arena_on_destroy(Arena *arena, void (*cleanup)(void *argument), void *argument);

// These two leave `from` and `arena` empty. No other thread may be using that arena.
void arena_merge(Arena *into, Arena *from);
void arena_destroy(Arena *arena);

// The bytes that all arenas hold.
size_t metaspace_size(void);

// Defined by the heap, and called by the linker before it parses a class file of `size` bytes. Collects, to
// unload classes, when the metaspace has grown enough; throws OutOfMemoryError beyond MaxMetaspaceSize.
bool metaspace_make_room(JavaThread *thread, size_t size);
