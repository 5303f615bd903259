#include "jvm/jni/locals.h"

#include <stdlib.h>

enum { FIRST_CHUNK_SLOTS = 63 };

// All but the newest are full. Each is twice as large as the one before, so that there are few to search.
typedef struct LocalChunk {
    struct LocalChunk *previous;
    size_t count;
    LocalSlot slots[];
} LocalChunk;

typedef struct PushedFrame {
    Locals mark;
} PushedFrame;

bool locals_grow(Locals *locals) {
    size_t count = locals->chunk ? 2 * locals->chunk->count : FIRST_CHUNK_SLOTS;
    LocalChunk *chunk = malloc(sizeof *chunk + count * sizeof(LocalSlot));
    if (!chunk)
        return false;
    *chunk = (LocalChunk){locals->chunk, count};
    locals->chunk = chunk;
    locals->top = chunk->slots;
    locals->end = chunk->slots + count;
    return true;
}

static void free_chunks_above(Locals *locals, const LocalChunk *kept) {
    while (locals->chunk != kept) {
        LocalChunk *chunk = locals->chunk;
        locals->chunk = chunk->previous;
        free(chunk);
    }
}

bool locals_push_frame(Locals *locals) {
    PushedFrame *frame = malloc(sizeof *frame);
    if (!frame)
        return false;
    frame->mark = locals_open(locals);
    locals->pushed = frame;
    return true;
}

void locals_pop_frame(Locals *locals) {
    PushedFrame *frame = locals->pushed;
    if (!frame)
        return;
    free_chunks_above(locals, frame->mark.chunk);
    *locals = frame->mark;
    free(frame);
}

void locals_unwind(Locals *locals, const Locals *mark) {
    for (PushedFrame *frame = locals->pushed, *outer; frame; frame = outer) {
        outer = frame->mark.pushed;
        free(frame);
    }
    free_chunks_above(locals, mark->chunk);
}

static LocalSlot *top_of(const Locals *locals, LocalChunk *chunk) {
    return chunk == locals->chunk ? locals->top : chunk->slots + chunk->count;
}

static bool contains(const Locals *locals, const void *address) {
    for (LocalChunk *chunk = locals->chunk; chunk; chunk = chunk->previous)
        if ((uintptr_t)address >= (uintptr_t)chunk->slots &&
            (uintptr_t)address < (uintptr_t)top_of(locals, chunk))
            return true;
    return false;
}

void locals_delete(Locals *locals, const Ref *handle) {
    if (!contains(locals, handle) || !*handle)
        return;
    LocalSlot *slot = CONTAINER_OF(handle, LocalSlot, ref);
    while (locals->pushed && contains(&locals->pushed->mark, handle))
        locals = &locals->pushed->mark;
    *slot = (LocalSlot){0, locals->first_free};
    locals->first_free = slot;
}

void locals_visit(const Locals *locals, RootVisitor *visitor) {
    for (LocalChunk *chunk = locals->chunk; chunk; chunk = chunk->previous)
        for (LocalSlot *slot = chunk->slots; slot < top_of(locals, chunk); slot++)
            visitor->reference(visitor, &slot->ref);
}

void locals_destroy(Locals *locals) {
    locals_unwind(locals, &(Locals){0});
    *locals = (Locals){0};
}
