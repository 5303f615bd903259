#include "jvm/interpreter/tiers.h"

#include "jvm/compiler/compiled_code.h"
#include "jvm/compiler/compiler.h"
#include "jvm/interpreter/hot_code.h"
#include "jvm/interpreter/profile.h"
#include "jvm/interpreter/slow_paths.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/java_stack.h"
#include "jvm/translator/translate.h"

// Rare paths keep turning up in a large method, so each new translation for their sake waits much longer.
enum { LAST_GENERATION_FOR_NEW_SITES = 3, LAST_GENERATION_FOR_NEWS = 5 };

enum { CALLS_UNTIL_HOT = 200, ROUNDS_BETWEEN_LOOKS = 1000 };

int32_t tiers_calls_until_hot(void) {
    return compiler_is_enabled() ? MIN(CALLS_UNTIL_HOT, compiler_call_threshold() + 1) : CALLS_UNTIL_HOT;
}

int32_t tiers_cold_calls(const Translation *translation) {
    return tiers_calls_until_hot() - (translation->has_run_out ? 0 : translation->countdown);
}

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

void tiers_start_over(Method *method) {
    compiler_retire(method);
    method->translation->countdown = CALLS_UNTIL_HOT;
    method->entry = cold_entry(method->translation->newest);
}

// With the compiler on, the new translation waits until the code is about to be compiled.
void tiers_note_resolution(const Code *code, const Site *site) {
    Method *method = code->scopes[0].method;
    bool is_call = site->opcode >= JVM_OPC_invokevirtual && site->opcode <= JVM_OPC_invokedynamic;
    if (code->generation == 0 || code->generation >= LAST_GENERATION_FOR_NEW_SITES || !is_call)
        return;
    ((Code *)code)->has_late_calls = true;
    if (!compiler_is_enabled() && method->entry == code->instructions) {
        method->translation->countdown = CALLS_UNTIL_HOT << (2 * code->generation);
        method->entry = cold_entry(code);
    }
}

// Does nothing if another thread is at it. A failure only leaves the method with the code that it has.
static void translate_if_free(Method *method) {
    Translation *translation = method->translation;
    if (__atomic_exchange_n(&translation->is_busy, true, __ATOMIC_ACQUIRE))
        return;
    const Code *newest = translation->newest;
    bool may_translate =
        newest->is_superseded || (newest->generation < LAST_GENERATION && hot_code_has_room());
    if (!may_translate || translate_again(method) != TRANSLATED)
        compiler_retire(method);
    __atomic_store_n(&translation->is_busy, false, __ATOMIC_RELEASE);
}

SLOW_PATH(slow_hot_method) {
    Method *method = frame_header(frame)->method;
    pc->translation->countdown = CALLS_UNTIL_HOT;
    pc->translation->has_run_out = true;
    translate_if_free(method);
    return method->entry;
}

static const Instruction *loop_entry(const Code *code, uint32_t bci) {
    for (unsigned i = 0; i < code->loop_entry_count; i++)
        if (code->loop_entries[i].bci == bci)
            return code->loop_entries[i].instruction;
    return NULL;
}

// Where the frame goes on, given that it is at the header of one of its method's own loops.
static const Instruction *enter_newest(const Instruction *pc, Value *frame, JavaThread *thread,
                                       uint32_t bci) {
    const Translation *translation = frame_header(frame)->method->translation;
    const Code *code = __atomic_load_n(&translation->newest, __ATOMIC_ACQUIRE); // partner: publish_code
    const Instruction *entry = loop_entry(code, bci);
    return entry && java_stack_make_room(thread, frame + code->frame_size) ? entry : pc + 1;
}

SLOW_PATH(slow_hot_loop) {
    LoopCounter *counter = pc->counter;
    const Code *newest = frame_header(frame)->method->translation->newest;
    if (!counter->hot_generation || !newest->generation || newest->is_superseded)
        translate_if_free(frame_header(frame)->method);
    counter->countdown = counter->hot_generation ? ITERATIONS_UNTIL_KNOWN : ITERATIONS_UNTIL_HOT;
    return enter_newest(pc, frame, thread, counter->bci);
}

// Returns whether there is newer code than this, now that more of its calls can be inlined.
static bool is_superseded(const Code *code) {
    Method *method = code->scopes[0].method;
    if (code == method->translation->newest &&
        (code->is_superseded || code->has_late_calls ||
         (code->generation < LAST_GENERATION_FOR_NEWS && profile_has_news(code))))
        translate_if_free(method);
    return code != method->translation->newest;
}

// Whether calls come to this code, rather than one frame that has moved over to it.
static bool is_being_called(const Code *code) {
    const Instruction *entry = code->instructions;
    return code->scopes[0].method->entry == entry && (entry->d || entry->number < compiler_call_threshold());
}

// A count_to_compile's `d` says that it has run out before. A loop's first time is taken as a sign that the
// whole method is hot, if that is being called. Only a loop that keeps running gets code of its own.
static const Instruction *compile_at_loop(Instruction *counter, Value *frame, JavaThread *thread,
                                          const Code *code) {
    const InstructionInfo *info = code_info(code, counter);
    counter->number = ROUNDS_BETWEEN_LOOKS;
    if (is_superseded(code) && info->scope == 0) {
        const Instruction *next = enter_newest(counter, frame, thread, info->bci);
        if (next != counter + 1)
            return next;
    }
    if (!counter->d && is_being_called(code)) {
        counter->number = compiler_loop_threshold();
        compiler_request(thread, code, code->instructions);
    } else {
        compiler_request(thread, code, counter);
    }
    counter->d = true;
    return counter + 1;
}

SLOW_PATH(slow_wants_compiling) {
    Instruction *counter = (Instruction *)pc;
    const Code *code = code_of(frame, pc);
    if (pc != code->instructions) {
        const CompiledCode *compiled = __atomic_load_n(&pc->compiled, __ATOMIC_ACQUIRE); // partner: install
        counter->number = 0;
        if (!compiled)
            return compile_at_loop(counter, frame, thread, code);
        // Code that starts with the method knows more than code that starts at a loop.
        if (!is_being_called(code) || code->instructions->e)
            return &compiled->entry;
        compiler_request(thread, code, code->instructions);
        return pc + 1;
    }
    counter->number = ROUNDS_BETWEEN_LOOKS;
    counter->d = true;
    if (!is_superseded(code) && frame_header(frame)->method->entry == pc)
        compiler_request(thread, code, pc);
    return pc + 1;
}

// The hot code runs for a while, to learn what has changed.
void tiers_replace_compiled(const CompiledCode *code) {
    Instruction *counter = code->loop ? code->loop : code->source->instructions;
    if (code->is_retired)
        return;
    ((Code *)code->source)->replacement_count += code->source->replacement_count < UINT8_MAX;
    if (code->loop)
        compiler_retire_loop(code->loop);
    else
        compiler_retire(code->source->scopes[0].method);
    counter->number = (code->loop ? compiler_loop_threshold() : compiler_call_threshold()) / 2;
}
