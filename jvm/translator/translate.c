// A whole translation, from the prologue to the published code.
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/names.h"
#include "jvm/interpreter/builtins.h"
#include "jvm/interpreter/hot_code.h"
#include "jvm/interpreter/tiers.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/translator/translator.h"

enum {
    INLINING_SLOTS = 448,
    // Operands have 16 bits, and must reach a callee's frame.
    FRAME_SLOT_LIMIT = UINT16_MAX - FRAME_HEADER_SLOTS,
};

static Site describe_site(Method *method, uint32_t bci, const Bytecode *bytecode) {
    uint8_t opcode = bytecode->opcode == JVM_OPC_ldc2_w ? JVM_OPC_ldc : bytecode->opcode;
    Site site = {
        .bci = (uint16_t)bci, .index = (uint16_t)bytecode->index, .opcode = opcode, .caller = method};
    if (opcode >= JVM_OPC_invokevirtual && opcode <= JVM_OPC_invokedynamic)
        site.argument_slots = (uint8_t)(descriptor_argument_slots(
                                            pool_member_descriptor(&method->holder->pool, site.index)->text) +
                                        (opcode != JVM_OPC_invokestatic && opcode != JVM_OPC_invokedynamic));
    return site;
}

static void list_sites(Translator *translator, const Flow *flow, Translation *translation) {
    Method *method = translator->method;
    translation->sites = LASTING(translator, Site, flow->site_count);
    Bytecode bytecode;
    FOR_EACH_BYTECODE (bytecode, bci, method, 0, method->code.length)
        if (flow_is_site(method, &bytecode))
            translation->sites[translation->site_count++] = describe_site(method, bci, &bytecode);
}

static void list_loops(Translator *translator, const Flow *flow, Translation *translation) {
    for (uint32_t i = 0; i < flow->block_count; i++)
        translation->counter_count += flow->blocks[i].is_loop_header;
    LoopCounter *counter = translation->counters =
        LASTING(translator, LoopCounter, translation->counter_count);
    for (uint32_t i = 0; i < flow->block_count; i++)
        if (flow->blocks[i].is_loop_header)
            *counter++ =
                (LoopCounter){.bci = (uint16_t)flow->blocks[i].start, .countdown = ITERATIONS_UNTIL_HOT};
}

// Of several threads' translations the first counts. `flow` is NULL for a builtin.
static void attach_translation(Translator *translator, const Flow *flow) {
    Method *method = translator->method;
    Translation *translation = LASTING(translator, Translation, 1);
    translation->countdown = tiers_calls_until_hot();
    if (flow) {
        list_sites(translator, flow, translation);
        list_loops(translator, flow, translation);
        translation->has_subroutines = flow->has_subroutines;
    }
    __sync_bool_compare_and_swap(&method->translation, NULL, translation);
}

static void make_frame(Translator *translator, uint32_t locals) {
    const Method *method = translator->method;
    uint32_t needed = locals + method->max_stack + SPARE_STACK_SLOTS;
    if (needed > FRAME_SLOT_LIMIT)
        translator_fail(translator, TRANSLATION_FRAME_TOO_LARGE);
    translator->slot_capacity = MIN(needed + (is_hot(translator) ? INLINING_SLOTS : 0), FRAME_SLOT_LIMIT);
    translator->slots = SCRATCH(translator, Operand, translator->slot_capacity);
    translator->frame_size = 1;
    if (!method_is_static(method))
        operand_push_result(translator, TYPE_REFERENCE)->is_non_null = true;
    FOR_EACH_PARAMETER (parameter, method->descriptor->text)
        operand_push_result(translator, descriptor_type(*parameter));
}

static void translate_prologue(Translator *translator, uint32_t locals, bool counts_calls) {
    translator->is_outside_body = true;
    bool has_body = !(translator->method->access & JVM_ACC_ABSTRACT) && !translator->method->failure_class;
    if (!counts_calls && has_body && compiler_is_enabled())
        emit(translator, OP_count_to_compile, (Instruction){.number = compiler_call_threshold()});
    if (counts_calls)
        emit(translator, OP_count_entry, (Instruction){.translation = translator->method->translation});
    BuiltinFunction intrinsic = builtins_find_intrinsic(translator->method);
    if (intrinsic)
        emit(translator, OP_try_intrinsic, (Instruction){.builtin = intrinsic});
    emit(translator, OP_reserve_frame, (Instruction){0});
    if (translator->method->access & JVM_ACC_SYNCHRONIZED)
        translate_locking(translator, translator->method, 0, locals);
    translator->is_outside_body = false;
}

static void translate_builtin(Translator *translator, BuiltinFunction builtin) {
    Method *method = translator->method;
    *APPEND(translator, translator->scopes) = (Scope){method, .stack_base = (uint16_t)translator->top};
    emit_result(translator, OP_call_builtin, (Instruction){.builtin = builtin}, 0, method->return_type);
    translate_return_to_caller(translator, method->return_type);
}

static void publish_code(Translator *translator, Code *code) {
    if (is_hot(translator)) {
        code->holdings = translator->holdings;
        if (!hot_code_publish(code))
            translator_fail(translator, TRANSLATION_OUT_OF_MEMORY);
    } else if (!__sync_bool_compare_and_swap(&translator->method->translation->newest, NULL,
                                             code)) { // partner: code_of
        return;                                       // another thread has published its cold code first
    }
    compiler_retire(translator->method);
}

static void translate_method(void *argument) {
    Translator *translator = argument;
    Method *method = translator->method;
    BuiltinFunction builtin = builtins_find(method);
    Flow flow = builtin ? (Flow){0} : flow_of(translator, method);
    if (!method->translation)
        attach_translation(translator, builtin ? NULL : &flow);
    label_new(translator); // NO_LABEL
    uint32_t locals =
        builtin ? method->argument_slots : method->max_locals * (flow.has_subroutines ? 2U : 1U);
    make_frame(translator, locals);
    translate_prologue(translator, locals, !builtin && !is_hot(translator));
    if (builtin)
        translate_builtin(translator, builtin);
    else
        translate_body(translator, method, flow, NULL);
    layout(translator);
    publish_code(translator, assemble_code(translator));
}

static TranslationFailure translate(Method *method, uint32_t generation) {
    Translator translator = {.method = method, .generation = generation, .is_reachable = true};
    TranslationFailure failure = scratch_run(&translator.scratch, translate_method, &translator);
    if (failure != TRANSLATED)
        hot_code_abandon(method, &translator.holdings);
    return failure;
}

TranslationFailure translate_first(Method *method) {
    return translate(method, 0);
}

TranslationFailure translate_again(Method *method) {
    return translate(method, method->translation->newest->generation + 1U);
}

void translate_throw(JavaThread *thread, const Method *method, TranslationFailure failure) {
    if (failure == TRANSLATION_OUT_OF_MEMORY)
        throw_out_of_memory(thread, OUT_OF_METASPACE);
    else if (failure == TRANSLATION_FRAME_TOO_LARGE)
        THROW(thread, InternalError, "%s needs more than %d local and stack slots", names_method(method).text,
              FRAME_SLOT_LIMIT);
    else
        THROW(thread, VerifyError, "Inconsistent operand stack in %s", names_method(method).text);
}
