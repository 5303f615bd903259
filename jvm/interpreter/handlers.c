// One handler for each operation, and the ways into and out of slow paths.
#include "jvm/compiler/compiled_code.h"
#include "jvm/compiler/stubs.h"
#include "jvm/interpreter/steps.h"

#define X(_, name, traits)                               \
    static HANDLER(handle_##name) {                      \
        return step_##name(pc, frame, thread, dispatch); \
    }
OPERATIONS(X, )
#undef X

const Handler handlers[] = {
#define X(_, name, traits) handle_##name,
    OPERATIONS(X, )
#undef X
};

__attribute__((noinline, cold)) static const Instruction *run_slow_path(const Instruction *pc, Value *frame,
                                                                        JavaThread *thread, SlowPath path) {
    thread->frame = frame;
    thread->pc = pc;
    pc = path(pc, frame, thread);
    return thread->exception ? unwind(thread) : pc;
}

__attribute__((noinline)) Value handle_slowly(const Instruction *pc, Value *frame, JavaThread *thread,
                                              SlowPath path) {
    pc = run_slow_path(pc, frame, thread, path);
    return dispatch(pc, thread->frame, thread);
}

HANDLER(handle_unresolved) {
    thread->frame = frame;
    thread->pc = pc;
    Handler resolved = site_quicken(thread, frame, (Instruction *)pc);
    SLOWLY_IF(!resolved, slow_unwind);
    return resolved(pc, frame, thread);
}

static bool has_barriers(void) {
    return barrier_kind & (BARRIER_SNAPSHOT | BARRIER_LOAD);
}

Handler handlers_select(Operation operation, const Instruction *instruction) {
    return has_barriers() ? handlers_with_barriers(operation, instruction) : handlers[operation];
}

static Handler fuse(const InstructionInfo *infos, const Instruction *pair) {
    return has_barriers() ? handlers_fuse_with_barriers(infos[0].operation, infos[1].operation, pair)
                          : handlers_fuse(infos[0].operation, infos[1].operation);
}

// Each instruction keeps a handler of its own, so it does not matter what jumps into the middle of a pair.
Handler code_handler(const Code *code, uint32_t index) {
    const InstructionInfo *info = &code->infos[index];
    if (info->is_unresolved)
        return handle_unresolved;
    bool may_fuse = code->generation > 0 && index + 1 < code->instruction_count && !info[1].is_unresolved &&
                    !info[1].is_watched;
    Handler fused = may_fuse ? fuse(info, &code->instructions[index]) : NULL;
    return fused ? fused : handlers_select(info->operation, &code->instructions[index]);
}

HANDLER(handle_compiled) {
    pc = compiled_run(thread, frame, pc->compiled);
    return dispatch(pc, thread->frame, thread);
}

Value handle_exit(UNUSED const Instruction *pc, Value *frame, UNUSED JavaThread *thread) {
    return frame[0];
}

HANDLER(handle_check_cast_fully) {
    SLOWLY_IF(!class_is_subtype(ref_class(SLOT(b).ref), pc->class), slow_class_cast);
    return dispatch(pc + 1, frame, thread);
}

HANDLER(handle_instance_of_fully) {
    SLOT(a) = value_int(class_is_subtype(ref_class(SLOT(b).ref), pc->class));
    return dispatch(pc + 1, frame, thread);
}

HANDLER(handle_store_ref_fully) {
    SLOWLY_IF(!class_is_subtype(ref_class(SLOT(a).ref), ref_class(SLOT(b).ref)->component), slow_array_store);
    array_set_ref(SLOT(b).ref, (uint32_t)SLOT(c).i, SLOT(a).ref);
    return dispatch(pc + 1, frame, thread);
}

// Apart from its step, because a function whose locals have their address taken cannot end in a jump.
__attribute__((noinline)) HANDLER(steps_call_builtin) {
    thread->frame = frame;
    thread->pc = pc;
    HANDLE_SCOPE(thread);
    return pc->builtin(thread, frame);
}

static HANDLER(handle_first_call) {
    return handle_slowly(pc, frame, thread, slow_first_call);
}

void method_set_first_entries(Method *method) {
    static const Instruction first_call = {.handler = handle_first_call};
    method->entry = &first_call;
    method->compiled_entry = stubs.call_interpreter;
}
