// Finding the handler of an exception (JVMS 2.10).
#include "jvm/interpreter/slow_paths.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/java_stack.h"
#include "jvm/threads/monitor.h"

// An error from loading a handler's class replaces the exception, and goes to the later handlers.
static bool catches(JavaThread *thread, Class *holder, const ExceptionHandler *handler, Ref *exception) {
    if (!handler->catch_type_index)
        return true;
    const Class *type = resolve_class(thread, holder, handler->catch_type_index);
    if (!type)
        *exception = exception_take(thread);
    return object_is_instance(*exception, type);
}

// Returns NULL once it has released the lock of a method that does not catch the exception.
static const Instruction *unwind_scope(JavaThread *thread, ScopeWalk walk, Ref *exception) {
    const Method *method = walk.scope->method;
    for (unsigned i = 0; i < method->handler_count; i++)
        if (scope_walk_catcher(walk, i) && catches(thread, method->holder, &method->handlers[i], exception)) {
            java_stack_poll(thread); // a loop can be made of nothing but throws
            thread->frame[walk.scope->stack_base] = value_ref(*exception);
            return scope_walk_catcher(walk, i);
        }
    if (scope_walk_holds_lock(walk))
        monitor_exit(thread, thread->frame[walk.scope->stack_base - 1].ref);
    if (thread->exception)
        *exception = exception_take(thread);
    return NULL;
}

static const Instruction *unwind_frame(JavaThread *thread, Ref *exception) {
    const Code *code = code_of(thread->frame, thread->pc);
    InstructionInfo *info = &code->infos[thread->pc - code->instructions];
    info->has_thrown = true;
    FOR_EACH_SCOPE (walk, code, info) {
        const Instruction *catcher = unwind_scope(thread, walk, exception);
        if (catcher) {
            code->infos[catcher - code->instructions].is_visited = true;
            return catcher;
        }
    }
    return NULL;
}

const Instruction *unwind(JavaThread *thread) {
    HANDLE_SCOPE(thread);
    Ref *exception = handle_new(thread, exception_take(thread));
    while (frame_header(thread->frame)->method) {
        const Instruction *catcher = unwind_frame(thread, exception);
        if (catcher)
            return catcher;
        const FrameHeader *header = frame_header(thread->frame);
        thread->pc = header->caller_pc;
        thread->frame = header->caller_frame;
    }
    thread->exception = *exception;
    return thread->pc + 1;
}

// The slot of the lock that a handler releases at once, as that of a synchronized statement does; or NO_SLOT.
static unsigned lock_released_by(const Code *code, const Instruction *catcher) {
    while (code_info(code, catcher)->operation == OP_move)
        catcher++;
    return code_info(code, catcher)->operation == OP_monitor_exit &&
                   !code_info(code, catcher)->is_outside_body
               ? catcher->b
               : NO_SLOT;
}

static void release_lock(JavaThread *thread, const Value *frame, unsigned slot) {
    if (slot != NO_SLOT && frame[slot].ref)
        monitor_exit(thread, frame[slot].ref);
}

void unwind_without_handlers(JavaThread *thread, const Value *frame, const Code *code,
                             const Instruction *pc) {
    FOR_EACH_SCOPE (walk, code, code_info(code, pc)) {
        for (unsigned i = 0; i < walk.scope->method->handler_count; i++)
            if (scope_walk_catcher(walk, i) && !walk.scope->method->handlers[i].catch_type_index)
                release_lock(thread, frame, lock_released_by(code, scope_walk_catcher(walk, i)));
        if (scope_walk_holds_lock(walk))
            release_lock(thread, frame, walk.scope->stack_base - 1U);
    }
}
