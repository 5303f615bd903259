#include "jvm/threads/handles.h"

#include "kernel/panic.h"

#include <stdlib.h>

enum { HANDLES_PER_CHUNK = 250 };

typedef struct HandleChunk {
    struct HandleChunk *older, *newer; // a newer one that is out of use is kept for next time
    Ref handles[HANDLES_PER_CHUNK];
} HandleChunk;

static void enter_chunk(JavaThread *thread, HandleChunk *chunk) {
    thread->handle_chunk = chunk;
    thread->handle_top = chunk->handles;
    thread->handle_end = chunk->handles + HANDLES_PER_CHUNK;
}

bool handles_create(JavaThread *thread) {
    HandleChunk *chunk = calloc(1, sizeof *chunk);
    if (chunk)
        enter_chunk(thread, chunk);
    return chunk;
}

void handles_grow(JavaThread *thread) {
    HandleChunk *full = thread->handle_chunk;
    if (full->newer)
        return enter_chunk(thread, full->newer);
    if (!handles_create(thread))
        panic("no memory for handles");
    thread->handle_chunk->older = full;
    full->newer = thread->handle_chunk;
}

void handles_shrink(const HandleMark *mark) {
    enter_chunk(mark->thread, mark->chunk);
}

void handles_destroy(JavaThread *thread) {
    HandleChunk *chunk = thread->handle_chunk;
    while (chunk && chunk->older)
        chunk = chunk->older;
    while (chunk) {
        HandleChunk *newer = chunk->newer;
        free(chunk);
        chunk = newer;
    }
}

static const Ref *end_of_use(const JavaThread *thread, const HandleChunk *chunk) {
    return chunk == thread->handle_chunk ? thread->handle_top : chunk->handles + HANDLES_PER_CHUNK;
}

void handles_visit(const JavaThread *thread, RootVisitor *visitor) {
    for (HandleChunk *chunk = thread->handle_chunk; chunk; chunk = chunk->older)
        for (Ref *handle = chunk->handles; handle < end_of_use(thread, chunk); handle++)
            visitor->reference(visitor, handle);
}
