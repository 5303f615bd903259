// Machine code for calls and returns.
#include "jvm/compiler/x86_64/generator.h"

static void define_result(Generator *generator, Node *node) {
    if (node->type != TYPE_VOID)
        emit_conversion_of_bits(generator, node, take_any_register(generator, node), in_register(RAX));
}

static void take_result(Generator *generator, Node *node) {
    emit_throw_if_pending(generator, node);
    define_result(generator, node);
}

// A leaf has all its arguments in the thread, where they stay for the method in case it declines.
static void pass_arguments(Generator *generator, const Node *call, uint32_t clobbered) {
    Move moves[COMPILED_ARGUMENT_LIMIT + 1];
    unsigned last = call->input_count - 1U, count = 0;
    bool is_leaf = is_leaf_call(call);
    for (unsigned i = 0; i < last; i++)
        if (call->inputs[i])
            moves[count++] =
                (Move){i < ARGUMENT_REGISTER_COUNT && !is_leaf ? in_register(argument_registers[i])
                                                               : thread_argument(i),
                       call->inputs[i]};
    if (!is_leaf)
        moves[count++] = (Move){in_register(RAX), call->inputs[last]};
    save_for_call(generator, call, clobbered);
    emit_moves(generator, moves, count);
    give_up_registers(generator, clobbered);
}

static void emit_method_call(Generator *generator, const Node *call) {
    ASSEMBLE(generator, X86_INDIRECT, VARIANT_CALL, memory_at(RAX, offsetof(Method, compiled_entry)));
    record_call(generator, SAFEPOINT_CALL, call->instruction, NULL);
    emit_throw_if_pending(generator, call);
}

// The frame of a method with calls keeps the stack aligned as C needs it.
static void call_c(Generator *generator, const Node *call) {
    ASSEMBLE(generator, X86_INDIRECT, VARIANT_CALL, assembler_constant(&generator->assembler, call->number));
}

static void compare_result_with_declined(Assembler *assembler) {
    assemble(assembler, X86_CMP | WIDE, RAX, assembler_constant(assembler, INTRINSIC_DECLINED.l));
}

static void try_leaf(Generator *generator, const Node *call) {
    assemble_move(&generator->assembler, in_register(RDI), in_register((Register)THREAD_REGISTER));
    ASSEMBLE(generator, X86_LEA | WIDE, RSI, thread_argument(0));
    call_c(generator, call);
    compare_result_with_declined(&generator->assembler);
}

static void call_after_leaf(Generator *generator, const Node *call) {
    unsigned count = call->input_count - 1U;
    for (unsigned i = 0; i < MIN(count, ARGUMENT_REGISTER_COUNT); i++)
        assemble_move(&generator->assembler, in_register(argument_registers[i]), thread_argument(i));
    emit_move(generator, in_register(RAX), call->inputs[count]);
    emit_method_call(generator, call);
}

// Values stay in the registers that C preserves, unless the leaf declines.
static void emit_leaf_call(Generator *generator, Node *node) {
    CodeLabel done = assembler_new_label(&generator->assembler);
    pass_arguments(generator, node, CLOBBERED_BY_C);
    CodeLabel declined = begin_slow_path(generator);
    Holdings before = remember_registers(generator);
    save_for_call(generator, node, ALL_REGISTERS);
    give_up_registers(generator, ALL_REGISTERS);
    call_after_leaf(generator, node);
    restore_registers(generator, &before);
    end_slow_path(generator, done);
    try_leaf(generator, node);
    assemble_jump(&generator->assembler, IF_EQUAL, declined);
    assembler_bind(&generator->assembler, done);
    define_result(generator, node);
}

// Values stay in all registers, unless the shortcut has to call the leaf after all.
static void emit_shortcut(Generator *generator, Node *node, ShortcutEmitter *emit) {
    Assembler *assembler = &generator->assembler;
    Shortcut shortcut = {.done = assembler_new_label(assembler)};
    for (unsigned i = 0; i + 1U < node->input_count; i++)
        shortcut.inputs[i] = use_register(generator, node->inputs[i]);
    shortcut.result = take_register(generator, node);
    CodeLabel called = assembler_new_label(assembler);
    shortcut.general = begin_slow_path(generator);
    Holdings before = remember_registers(generator);
    pass_arguments(generator, node, ALL_REGISTERS);
    try_leaf(generator, node);
    assemble_jump(assembler, IF_NOT_EQUAL, called);
    call_after_leaf(generator, node);
    assembler_bind(assembler, called);
    restore_registers(generator, &before);
    assemble(assembler, X86_LOAD, shortcut.result, in_register(RAX));
    end_slow_path(generator, shortcut.done);
    emit(assembler, &shortcut);
    assembler_bind(assembler, shortcut.done);
    define(generator, node, shortcut.result);
}

static void emit_call(Generator *generator, Node *node) {
    if (is_leaf_call(node)) {
        ShortcutEmitter *shortcut = shortcut_for((const Method *)node->inputs[node->input_count - 1]->number);
        return shortcut ? emit_shortcut(generator, node, shortcut) : emit_leaf_call(generator, node);
    }
    pass_arguments(generator, node, ALL_REGISTERS);
    emit_method_call(generator, node);
    define_result(generator, node);
}

static void emit_c_function(Generator *generator, Node *node) {
    Move moves[] = {{in_register(XMM0), node->inputs[0]},
                    {in_register(XMM0 + 1), node->inputs[node->input_count - 1]}};
    save_for_call(generator, node, CLOBBERED_BY_C);
    emit_moves(generator, moves, node->input_count);
    give_up_registers(generator, CLOBBERED_BY_C);
    call_c(generator, node);
    define(generator, node, XMM0);
}

static void emit_return(Generator *generator) {
    emit_epilogue(generator);
    assemble_number(&generator->assembler, X86_RET, 1);
}

static void emit_builtin(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    save_for_call(generator, node, ALL_REGISTERS);
    for (unsigned i = 0; i < node->input_count; i++)
        if (node->inputs[i])
            emit_move(generator, frame_word(FRAME_HEADER_SLOTS + i), node->inputs[i]);
    give_up_registers(generator, ALL_REGISTERS);
    assemble_constant(assembler, RAX, (uintptr_t)generator->graph->code->scopes[0].method);
    assemble_move(assembler, frame_word(offsetof(FrameHeader, method) / sizeof(Value)), in_register(RAX));
    assemble(assembler, X86_LEA | WIDE, RSI, frame_word(FRAME_HEADER_SLOTS));
    CodeLabel stub = begin_slow_path(generator);
    stubs_write_builtin_call(assembler, (BuiltinFunction)node->number);
    end_slow_path(generator, 0);
    assemble_number(assembler, X86_CALL, 1);
    assemble_distance(assembler, stub);
    record_call(generator, SAFEPOINT_CALL, node->instruction, node);
    take_result(generator, node);
    if (node->kind == NODE_BUILTIN)
        return;
    CodeLabel declined = assembler_new_label(assembler);
    compare_result_with_declined(assembler);
    assemble_jump(assembler, IF_EQUAL, declined);
    emit_return(generator);
    assembler_bind(assembler, declined);
}

bool emit_call_or_return(Generator *generator, Node *node) {
    switch (node->kind) {
    case NODE_RUNTIME_CALL:
        emit_runtime_call(generator, node, (RuntimeFunction)node->number, 0);
        take_result(generator, node);
        break;
    case NODE_CALL: emit_call(generator, node); break;
    case NODE_C_FUNCTION: emit_c_function(generator, node); break;
    case NODE_BUILTIN:
    case NODE_INTRINSIC: emit_builtin(generator, node); break;
    case NODE_RETURN:
        if (node->input_count)
            emit_move(generator, in_register(RAX), node->inputs[0]);
        emit_return(generator);
        break;
    default: return false;
    }
    return true;
}
