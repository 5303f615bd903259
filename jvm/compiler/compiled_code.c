#include "jvm/compiler/compiled_code.h"

#include "jvm/compiler/stubs.h"
#include "jvm/interpreter/slow_paths.h"
#include "jvm/threads/java_stack.h"
#include "kernel/panic.h"

const Instruction compiled_frames_marker;

const Instruction *compiled_run(JavaThread *thread, Value *frame, const CompiledCode *code) {
    thread->frame = frame;
    // Any frame of the run must be able to deoptimise, and each would be rebuilt just here.
    if (UNLIKELY(!java_stack_make_room(thread, frame + COMPILED_FRAME_SLOT_LIMIT)))
        return (code->loop ? code->loop : code->source->instructions) + 1;
    thread->pc = &compiled_frames_marker;
    for (unsigned i = ARGUMENT_REGISTER_COUNT; i < frame_header(frame)->method->argument_slots; i++)
        thread->arguments[i] = frame[i];
    Value result = stubs.enter(thread, frame, code->start);
    if (LIKELY(thread->pc == &compiled_frames_marker)) {
        thread->pc = frame_header(frame)->caller_pc;
        thread->frame = frame_header(frame)->caller_frame;
        if (LIKELY(!thread->exception)) {
            thread->frame[thread->pc->a] = result;
            return thread->pc + 1;
        }
    }
    // Unless it has returned, it has deoptimised into this very frame.
    return thread->exception ? unwind(thread) : thread->pc;
}

const Safepoint *compiled_safepoint(const CompiledCode *code, uintptr_t return_address) {
    uint32_t offset = (uint32_t)(return_address - (uintptr_t)code->start);
    const Safepoint *safepoint = code->safepoints;
    for (uint32_t count = code->safepoint_count; count > 1; count -= count / 2)
        if (safepoint[count / 2].return_offset <= offset)
            safepoint += count / 2;
    ASSERT(safepoint->return_offset == offset);
    return safepoint;
}

void compiled_visit_roots(const CompiledCode *code, const Safepoint *safepoint, uintptr_t *return_address,
                          RootVisitor *visitor) {
    ASSERT(safepoint->kind <= SAFEPOINT_RUNTIME_CALL);
    for (unsigned i = 0; i < safepoint->list_length; i++)
        visitor->reference(
            visitor, &compiled_frame(return_address)[code->reference_words[safepoint->list_start + i]].ref);
    for (unsigned registers = safepoint->reference_registers; registers; registers &= registers - 1)
        visitor->reference(visitor,
                           &compiled_saved_register(return_address, (unsigned)__builtin_ctz(registers))->ref);
}

uintptr_t compiled_null_detour(uintptr_t pc) {
    const CompiledCode *code = code_cache_find(pc);
    for (uint32_t i = 0; code && i < code->detour_count; i++)
        if (!code->detours[i].method && (uintptr_t)code->start + code->detours[i].from == pc)
            return (uintptr_t)code->start + code->detours[i].to;
    return 0;
}
