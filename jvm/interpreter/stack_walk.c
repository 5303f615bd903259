#include "jvm/interpreter/stack_walk.h"

#include "jvm/interpreter/code.h"
#include "jvm/threads/java_thread.h"
#include "kernel/panic.h"

StackWalk stack_walk_start(const JavaThread *thread) {
    return (StackWalk){.frame = thread->frame, .pc = thread->pc};
}

static void pop_frame(StackWalk *walk) {
    const FrameHeader *header = frame_header(walk->frame);
    walk->pc = header->caller_pc;
    walk->frame = header->caller_frame;
    walk->code = NULL;
}

static bool next_frame(StackWalk *walk) {
    if (walk->code)
        pop_frame(walk);
    while (walk->frame && !frame_header(walk->frame)->method)
        pop_frame(walk);
    if (!walk->frame)
        return false;
    walk->code = code_of(walk->frame, walk->pc);
    return true;
}

bool stack_walk_next(StackWalk *walk) {
    if (walk->code && walk->scope != 0) {
        const Scope *inlined = &walk->code->scopes[walk->scope];
        walk->bci = inlined->caller_bci;
        walk->scope = inlined->caller;
    } else if (next_frame(walk)) {
        const InstructionInfo *info = code_info(walk->code, walk->pc);
        walk->bci = info->bci;
        walk->scope = info->scope;
    } else {
        return false;
    }
    walk->method = walk->code->scopes[walk->scope].method;
    return true;
}

void stack_visit_roots(const JavaThread *thread, RootVisitor *visitor) {
    for (StackWalk walk = stack_walk_start(thread); next_frame(&walk);) {
        visitor->loader(visitor, frame_header(walk.frame)->method->holder->loader);
        const uint32_t *map = walk.code->maps + code_info(walk.code, walk.pc)->map;
        for (size_t word = 0; word < code_map_words(walk.code->frame_size); word++)
            for (uint32_t bits = map[word]; bits; bits &= bits - 1)
                visitor->reference(visitor, &walk.frame[word * 32 + (unsigned)__builtin_ctz(bits)].ref);
    }
}

Value stack_walk_local(const StackWalk *walk, unsigned slot) {
    ASSERT(walk->scope == 0);
    return walk->frame[slot];
}
