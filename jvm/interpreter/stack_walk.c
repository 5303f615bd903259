#include "jvm/interpreter/stack_walk.h"

#include "jvm/compiler/compiled_code.h"
#include "jvm/interpreter/code.h"
#include "jvm/threads/java_thread.h"
#include "kernel/panic.h"

StackWalk stack_walk_start(const JavaThread *thread) {
    return (StackWalk){.frame = thread->frame,
                       .stack_end = thread->stack_end,
                       .pc = thread->pc,
                       .return_address = thread->compiled_top};
}

static void pop_frame(StackWalk *walk) {
    const FrameHeader *header = frame_header(walk->frame);
    walk->pc = header->caller_pc;
    walk->frame = header->caller_frame;
    walk->code = NULL;
}

// A run of compiled frames lies on the native stack, and a marked frame stands for it on the Java stack.
static bool enter_compiled_frame(StackWalk *walk) {
    walk->compiled = code_cache_find(*walk->return_address);
    if (!walk->compiled) {
        walk->return_address = compiled_older_run(walk->return_address);
        return false;
    }
    walk->safepoint = compiled_safepoint(walk->compiled, *walk->return_address);
    walk->code = walk->compiled->source;
    walk->position = &walk->code->instructions[walk->safepoint->instruction];
    return true;
}

static bool next_frame(StackWalk *walk) {
    if (walk->compiled)
        walk->return_address = compiled_caller(walk->compiled, walk->return_address);
    else if (walk->code)
        pop_frame(walk);
    for (; walk->frame; pop_frame(walk)) {
        if (walk->pc == &compiled_frames_marker) {
            if (enter_compiled_frame(walk))
                return true;
        } else if (frame_header(walk->frame)->method) {
            walk->code = code_of(walk->frame, walk->position = walk->pc);
            return true;
        }
    }
    return false;
}

bool stack_walk_next(StackWalk *walk) {
    if (walk->code && walk->scope != 0) {
        const Scope *inlined = &walk->code->scopes[walk->scope];
        walk->bci = inlined->caller_bci;
        walk->scope = inlined->caller;
    } else if (next_frame(walk)) {
        const InstructionInfo *info = code_info(walk->code, walk->position);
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
        visitor->loader(visitor, walk.code->scopes[0].method->holder->loader);
        if (walk.compiled) {
            compiled_visit_roots(walk.compiled, walk.safepoint, walk.return_address, visitor);
            continue;
        }
        const uint32_t *map = walk.code->maps + code_info(walk.code, walk.pc)->map;
        for (size_t word = 0; word < code_map_words(walk.code->frame_size); word++)
            for (uint32_t bits = map[word]; bits; bits &= bits - 1)
                visitor->reference(visitor, &walk.frame[word * 32 + (unsigned)__builtin_ctz(bits)].ref);
    }
}

Value stack_walk_local(const StackWalk *walk, unsigned slot) {
    ASSERT(stack_walk_reads_locals_of(walk->method));
    return walk->frame[slot];
}

bool stack_walk_reads_locals_of(const Method *method) {
    return method->flags & METHOD_HIDDEN && symbol_equals(method->name, "executePrivileged");
}

bool stack_walk_took_lock(const StackWalk *walk, const Value *frame) {
    if (walk->scope != 0)
        return false; // the lock of an inlined method counts as its caller's
    if (walk->compiled)
        return frame == compiled_frame(walk->return_address) ||
               (walk->compiled->loop && frame == walk->frame);
    return frame >= walk->frame && frame < walk->stack_end;
}
