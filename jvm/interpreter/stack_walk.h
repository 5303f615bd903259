// Walks a thread's Java frames, newest first, inlined ones included. The thread is the caller, or the world
// is stopped. A walk of one's own stack stays valid across calls and collections. Never collects.
#pragma once

#include "jvm/classfile/class.h"
#include "jvm/heap/roots.h"

typedef struct {
    Method *method;
    uint32_t bci; // 0 in a native method

    Value *frame;
    const struct Instruction *pc;
    const struct Code *code;
    int32_t scope;
} StackWalk;

// for (StackWalk walk = stack_walk_start(thread); stack_walk_next(&walk);) ...
StackWalk stack_walk_start(const JavaThread *thread);
bool stack_walk_next(StackWalk *walk);
// A local variable of the current frame, whose method must be one that is never inlined.
Value stack_walk_local(const StackWalk *walk, unsigned slot);

// Every reference in the thread's frames, and the loader of each frame's method.
void stack_visit_roots(const JavaThread *thread, RootVisitor *visitor);
