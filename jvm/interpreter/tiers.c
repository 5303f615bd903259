#include "jvm/interpreter/tiers.h"

#include "jvm/interpreter/slow_paths.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/java_stack.h"
#include "jvm/translator/translate.h"

// Rare paths keep turning up in a large method, so each new translation for their sake waits much longer.
enum { LAST_GENERATION_FOR_NEW_SITES = 3 };

// The frame has no code yet, so a failure is thrown in the caller.
SLOW_PATH(slow_first_call) {
    const FrameHeader *header = frame_header(frame);
    TranslationFailure failure = translate_first(header->method);
    if (failure == TRANSLATED)
        return header->method->entry;
    thread->frame = header->caller_frame;
    thread->pc = header->caller_pc;
    translate_throw(thread, header->method, failure);
    return pc;
}

static const Instruction *cold_entry(const Code *code) {
    while (code->older)
        code = code->older;
    return code->instructions;
}

void tiers_note_resolution(const Code *code) {
    Method *method = code->scopes[0].method;
    if (code->generation == 0 || code->generation >= LAST_GENERATION_FOR_NEW_SITES ||
        method->entry != code->instructions)
        return;
    method->translation->countdown = CALLS_UNTIL_HOT << (2 * code->generation);
    method->entry = cold_entry(code);
}

// Does nothing if another thread is at it. A failure only leaves the method with the code that it has.
static void translate_if_free(Method *method) {
    Translation *translation = method->translation;
    if (__atomic_exchange_n(&translation->is_busy, true, __ATOMIC_ACQUIRE))
        return;
    if (translation->newest->generation < LAST_GENERATION)
        translate_again(method);
    method->entry = translation->newest->instructions;
    __atomic_store_n(&translation->is_busy, false, __ATOMIC_RELEASE);
}

SLOW_PATH(slow_hot_method) {
    Method *method = frame_header(frame)->method;
    pc->translation->countdown = CALLS_UNTIL_HOT;
    translate_if_free(method);
    return method->entry;
}

static const Instruction *loop_entry(const Code *code, uint32_t bci) {
    for (unsigned i = 0; i < code->loop_entry_count; i++)
        if (code->loop_entries[i].bci == bci)
            return code->loop_entries[i].instruction;
    return NULL;
}

SLOW_PATH(slow_hot_loop) {
    Method *method = frame_header(frame)->method;
    LoopCounter *counter = pc->counter;
    if (!counter->hot_generation)
        translate_if_free(method);
    counter->countdown = counter->hot_generation ? ITERATIONS_UNTIL_KNOWN : ITERATIONS_UNTIL_HOT;
    const Code *code =
        __atomic_load_n(&method->translation->newest, __ATOMIC_ACQUIRE); // partner: publish_code
    const Instruction *entry = loop_entry(code, counter->bci);
    return entry && java_stack_make_room(thread, frame + code->frame_size) ? entry : pc + 1;
}
