// A translation's memory.
#include "jvm/linker/loader.h"
#include "jvm/translator/translator.h"

#include <stdlib.h>
#include <string.h>

typedef struct ScratchChunk {
    struct ScratchChunk *next;
    char bytes[];
} ScratchChunk;

enum { SCRATCH_CHUNK_SIZE = 8 * 1024 - sizeof(ScratchChunk), FIRST_VECTOR_CAPACITY = 8 };

void translator_fail(Translator *translator, TranslationFailure failure) {
    translator->failure = failure;
    __builtin_longjmp(translator->escape, 1);
}

static void *checked(Translator *translator, void *memory) {
    if (!memory)
        translator_fail(translator, TRANSLATION_OUT_OF_MEMORY);
    return memory;
}

void *scratch_allocate(Translator *translator, size_t size) {
    size = align_up(size, sizeof(void *));
    if (size >= (size_t)(translator->scratch_end - translator->scratch_top)) {
        size_t chunk_size = MAX(size, SCRATCH_CHUNK_SIZE);
        ScratchChunk *chunk = checked(translator, malloc(sizeof *chunk + chunk_size));
        chunk->next = translator->scratch;
        translator->scratch = chunk;
        translator->scratch_top = chunk->bytes;
        translator->scratch_end = chunk->bytes + chunk_size;
    }
    translator->scratch_top += size;
    return memset(translator->scratch_top - size, 0, size);
}

void *scratch_grow(Translator *translator, const void *items, uint32_t *capacity, size_t item_size) {
    uint32_t count = *capacity;
    *capacity = count ? count * 2 : FIRST_VECTOR_CAPACITY;
    void *grown = scratch_allocate(translator, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

void scratch_free(Translator *translator) {
    while (translator->scratch) {
        ScratchChunk *chunk = translator->scratch;
        translator->scratch = chunk->next;
        free(chunk);
    }
}

void *lasting_allocate(Translator *translator, size_t size) {
    return checked(translator, arena_allocate(&translator->method->holder->loader->arena, size));
}

const Ref *lasting_root(Translator *translator, Ref object) {
    return checked(translator, root_add(&translator->method->holder->loader->roots, object));
}
