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

// Inlined methods have no handlers, so only the frame's own table matters.
static const Instruction *find_catcher(JavaThread *thread, const Code *code, Ref *exception) {
    const Method *method = code->scopes[0].method;
    uint32_t bci = code_outermost_bci(code, thread->pc);
    for (unsigned i = 0; i < method->handler_count; i++) {
        const ExceptionHandler *handler = &method->handlers[i];
        if (code->catchers[i] && bci >= handler->start && bci < handler->end &&
            catches(thread, method->holder, handler, exception))
            return code->catchers[i];
    }
    return NULL;
}

// Returns NULL once it has released the lock of a frame that does not catch the exception.
static const Instruction *unwind_frame(JavaThread *thread, Ref *exception) {
    const Method *method = frame_header(thread->frame)->method;
    bool is_synchronized = method->access & JVM_ACC_SYNCHRONIZED;
    if (!method->handler_count && !is_synchronized)
        return NULL;
    const Code *code = code_of(thread->frame, thread->pc);
    if (code_info(code, thread->pc)->is_outside_body)
        return NULL;
    const Instruction *catcher = find_catcher(thread, code, exception);
    if (catcher) {
        java_stack_poll(thread); // a loop can be made of nothing but throws
        thread->frame[code->stack_base] = value_ref(*exception);
    } else if (is_synchronized) {
        monitor_exit(thread, thread->frame[code->lock_slot].ref);
        if (thread->exception)
            *exception = exception_take(thread);
    }
    return catcher;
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
