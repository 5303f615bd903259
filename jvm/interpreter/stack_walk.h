// Walks a thread's Java frames, newest first, inlined ones included. The thread is the caller, or the world
// is stopped. A walk of one's own stack stays valid across calls and collections. Never collects.
#pragma once

#include "jvm/classfile/class.h"
#include "jvm/heap/roots.h"

typedef struct {
    Method *method;
    uint32_t bci; // 0 in a native method

    Value *frame, *stack_end;
    const struct Instruction *pc;
    const struct Code *code;
    int32_t scope;
    const struct Instruction *position;  // in `code`
    uintptr_t *return_address;           // of the call out of the compiled frame that is current or next
    const struct CompiledCode *compiled; // NULL for an interpreted frame
    const struct Safepoint *safepoint;
} StackWalk;

// for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);) ...
StackWalk stack_walk_start(const JavaThread *thread);
bool stack_walk_next(StackWalk *walk);
// A local variable of the current frame, whose method must be one that is never inlined.
Value stack_walk_local(const StackWalk *walk, unsigned slot);

// Every reference in the thread's frames, and the loader of each frame's method.
void stack_visit_roots(const JavaThread *thread, RootVisitor *visitor);

// Access control reads one method's parameters out of its frame, so that is neither inlined nor compiled.
bool stack_walk_reads_locals_of(const Method *method);
// Whether a LockRecord with this `frame` was made by the current frame, or by a newer one that has returned.
bool stack_walk_took_lock(const StackWalk *walk, const Value *frame);
