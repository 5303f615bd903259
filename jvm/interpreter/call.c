#include "jvm/classfile/descriptor.h"
#include "jvm/compiler/compiled_code.h"
#include "jvm/heap/allocate.h"
#include "jvm/interpreter/handlers.h"
#include "jvm/interpreter/slow_paths.h"
#include "jvm/options/options.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/java_stack.h"

// The callee returns as if from the first of these, into slot 0 of a frame that has no method.
static const Instruction return_to_c[] = {{.a = 0}, {.handler = handle_exit}};
enum { ENTRY_FRAME_SLOTS = 1 };

static Value *stack_top(const JavaThread *thread) {
    if (!thread->frame)
        return thread->stack_base;
    if (!frame_header(thread->frame)->method || thread->pc == &compiled_frames_marker)
        return thread->frame + ENTRY_FRAME_SLOTS;
    return thread->frame + code_of(thread->frame, thread->pc)->frame_size;
}

static void copy_arguments(const Method *method, const Value *arguments, Value *locals) {
    if (!method_is_static(method))
        *locals++ = *arguments++;
    FOR_EACH_PARAMETER (parameter, method->descriptor->text) {
        *locals = *arguments++;
        locals += *parameter == 'J' || *parameter == 'D' ? 2 : 1;
    }
}

Value *call_next_frame(const JavaThread *thread) {
    return stack_top(thread) + FRAME_HEADER_SLOTS + ENTRY_FRAME_SLOTS + FRAME_HEADER_SLOTS;
}

Value *call_make_frame(JavaThread *thread) {
    Value *callee = call_next_frame(thread);
    if (!java_stack_check_native(thread))
        return NULL;
    if (LIKELY(java_stack_make_room(thread, callee)))
        return callee;
    throw_stack_overflow(thread);
    return NULL;
}

Value call_run_frame(JavaThread *thread, Method *method, Value *frame, const Instruction *pc) {
    Value *entry = frame - FRAME_HEADER_SLOTS - ENTRY_FRAME_SLOTS;
    *frame_header(entry) = (FrameHeader){NULL, thread->frame, thread->pc};
    *frame_header(frame) = (FrameHeader){method, entry, return_to_c};
    entry[0] = VALUE_VOID;
    Value result = UNLIKELY(thread->exception) ? handle_slowly(pc, frame, thread, slow_unwind)
                                               : pc->handler(pc, frame, thread);
    thread->frame = frame_header(entry)->caller_frame;
    thread->pc = frame_header(entry)->caller_pc;
    if (UNLIKELY(options.stress_gc_in_runtime)) {
        bool is_object = method->return_type == TYPE_REFERENCE && !thread->exception;
        Ref moved = allocate_stress_runtime(thread, is_object ? result.ref : 0);
        result = is_object ? value_ref(moved) : result;
    }
    return method->return_type == TYPE_VOID ? VALUE_VOID : result;
}

Value call_method(JavaThread *thread, Method *method, const Value *arguments) {
    Value *frame = call_make_frame(thread);
    if (!frame)
        return VALUE_VOID;
    copy_arguments(method, arguments, frame);
    return call_run_frame(thread, method, frame, method->entry);
}
