#include "jvm/runtime/scratch.h"

#include <stdlib.h>
#include <string.h>

typedef struct ScratchChunk {
    struct ScratchChunk *next;
    char bytes[];
} ScratchChunk;

enum { CHUNK_SIZE = 8 * KIB - sizeof(ScratchChunk), FIRST_VECTOR_CAPACITY = 4 };

void scratch_abandon(Scratch *scratch, int failure) {
    scratch->failure = failure;
    __builtin_longjmp(scratch->escape, 1);
}

void *scratch_require(Scratch *scratch, void *memory) {
    if (!memory)
        scratch_abandon(scratch, SCRATCH_OUT_OF_MEMORY);
    return memory;
}

static void *add_chunk(Scratch *scratch, size_t size) {
    ScratchChunk *chunk = scratch_require(scratch, calloc(1, sizeof *chunk + size));
    chunk->next = scratch->chunks;
    scratch->chunks = chunk;
    return chunk->bytes;
}

void *scratch_allocate(Scratch *scratch, size_t size) {
    size = align_up(size, sizeof(void *));
    if (size >= (size_t)(scratch->end - scratch->top)) {
        if (size > CHUNK_SIZE / 2)
            return add_chunk(scratch, size);
        scratch->top = add_chunk(scratch, CHUNK_SIZE);
        scratch->end = scratch->top + CHUNK_SIZE;
    }
    scratch->top += size;
    return scratch->top - size;
}

void *scratch_grow(Scratch *scratch, const void *items, uint32_t *capacity, size_t item_size) {
    uint32_t count = *capacity;
    *capacity = count ? count * 2 : FIRST_VECTOR_CAPACITY;
    void *grown = scratch_allocate(scratch, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

// Apart from its caller, so that no local variable has to survive the jump.
__attribute__((noinline)) static void attempt(Scratch *scratch, void (*job)(void *), void *argument) {
    if (!__builtin_setjmp(scratch->escape))
        job(argument);
}

int scratch_run(Scratch *scratch, void (*job)(void *argument), void *argument) {
    attempt(scratch, job, argument);
    while (scratch->chunks) {
        ScratchChunk *chunk = scratch->chunks;
        scratch->chunks = chunk->next;
        free(chunk);
    }
    return scratch->failure;
}
