// Handles: how C code keeps a reference across a call that can collect.
//
// A handle is the address of any root, and is read as `*handle`. A jobject is a handle, or NULL for null.
#pragma once

#include "jvm/threads/java_thread.h"

typedef const Ref *Handle;

typedef struct {
    JavaThread *thread;
    struct HandleChunk *chunk;
    Ref *top;
} HandleMark;

// False when memory has run out.
bool handles_create(JavaThread *thread);
void handles_destroy(JavaThread *thread);
void handles_visit(const JavaThread *thread, RootVisitor *visitor);
void handles_grow(JavaThread *thread);
void handles_shrink(const HandleMark *mark);

// Lives until the enclosing scope ends; its holder may overwrite it. Never collects.
static inline Ref *handle_new(JavaThread *thread, Ref ref) {
    if (UNLIKELY(thread->handle_top == thread->handle_end))
        handles_grow(thread);
    *thread->handle_top = ref;
    return thread->handle_top++;
}

static inline HandleMark handles_mark(JavaThread *thread) {
    return (HandleMark){thread, thread->handle_chunk, thread->handle_top};
}

static inline void handles_release(const HandleMark *mark) {
    if (UNLIKELY(mark->thread->handle_chunk != mark->chunk))
        handles_shrink(mark);
    mark->thread->handle_top = mark->top;
}

// Releases, at the end of the C block, the handles made from here on.
#define HANDLE_SCOPE(thread) \
    HandleMark handle_scope __attribute__((cleanup(handles_release), unused)) = handles_mark(thread)
