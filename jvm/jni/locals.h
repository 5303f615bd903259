// A thread's JNI local references: a stack of slots cut into frames. A deleted slot is used again by its
// own frame. Only for the owning thread, in the JVM. Nothing here blocks or collects.
#pragma once

#include "jvm/heap/roots.h"

typedef struct LocalSlot {
    Ref ref; // null while the slot is free
    struct LocalSlot *next_free;
} LocalSlot;

// Ready to use when zeroed. A copy marks the start of a frame.
typedef struct {
    LocalSlot *top, *end, *first_free;
    struct LocalChunk *chunk;
    struct PushedFrame *pushed; // the newest frame from PushLocalFrame
} Locals;

// These return false when memory has run out.
bool locals_grow(Locals *locals);
bool locals_push_frame(Locals *locals);
// Does nothing unless the current native method has pushed a frame.
void locals_pop_frame(Locals *locals);
void locals_unwind(Locals *locals, const Locals *mark);
// Does nothing for another kind of handle, such as an argument.
void locals_delete(Locals *locals, const Ref *handle);
void locals_visit(const Locals *locals, RootVisitor *visitor);
// When the thread ends.
void locals_destroy(Locals *locals);

// NULL when memory has run out.
static inline Ref *locals_add(Locals *locals, Ref ref) {
    LocalSlot *slot = locals->first_free;
    if (slot)
        locals->first_free = slot->next_free;
    else if (LIKELY(locals->top != locals->end) || locals_grow(locals))
        slot = locals->top++;
    else
        return NULL;
    slot->ref = ref;
    return &slot->ref;
}

// These two go around any call from the JVM to native code.
static inline Locals locals_open(Locals *locals) {
    if (UNLIKELY(!locals->chunk))
        locals_grow(locals);             // outside the frame, so that the thread keeps its first chunk
    const volatile Locals *now = locals; // see locals_close
    Locals mark = {now->top, now->end, now->first_free, now->chunk, now->pushed};
    locals->first_free = NULL;
    locals->pushed = NULL;
    return mark;
}

// Field by field: one wide load of what narrow stores have just written would stall.
static inline void locals_close(Locals *locals, const Locals *mark) {
    if (UNLIKELY(locals->chunk != mark->chunk || locals->pushed)) {
        Locals copy = *mark; // so that the mark itself can stay in registers
        locals_unwind(locals, &copy);
        locals->end = mark->end;
        locals->chunk = mark->chunk;
    }
    locals->top = mark->top;
    locals->first_free = mark->first_free;
    locals->pushed = mark->pushed;
}
