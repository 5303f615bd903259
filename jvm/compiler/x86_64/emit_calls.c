// Machine code for calls and returns.
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/interpreter/builtins.h"

static void define_result(Generator *generator, Node *node) {
    if (node->type != TYPE_VOID)
        emit_conversion_of_bits(generator, node, take_any_register(generator, node), in_register(RAX));
}

static void take_result(Generator *generator, Node *node) {
    emit_throw_if_pending(generator, node);
    define_result(generator, node);
}

static void emit_method_call(Generator *generator, const Node *node) {
    ASSEMBLE(generator, X86_INDIRECT, VARIANT_CALL, memory_at(RAX, offsetof(Method, compiled_entry)));
    record_call(generator, SAFEPOINT_CALL, node->instruction, NULL);
}

static void compare_result_with_declined(Assembler *assembler) {
    assemble_constant(assembler, RCX, INTRINSIC_DECLINED.bits);
    assemble(assembler, X86_CMP | WIDE, RAX, in_register(RCX));
}

// All arguments are in the thread, where they stay for the method in case the leaf declines.
static void emit_leaf_call(Generator *generator, const Node *node, BuiltinFunction leaf) {
    Assembler *assembler = &generator->assembler;
    unsigned count = node->input_count - 1U;
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel declined = begin_slow_path(generator);
    for (unsigned i = 0; i < MIN(count, ARGUMENT_REGISTER_COUNT); i++)
        assemble_move(assembler, in_register(argument_registers[i]), thread_argument(i));
    emit_move(generator, in_register(RAX), node->inputs[count]);
    emit_method_call(generator, node);
    emit_throw_if_pending(generator, node);
    end_slow_path(generator, done);
    assemble(assembler, X86_LEA | WIDE, RSI, thread_argument(0));
    stubs_write_c_call(assembler, (uintptr_t)leaf);
    compare_result_with_declined(assembler);
    assemble_jump(assembler, IF_EQUAL, declined);
    assembler_bind(assembler, done);
}

static void emit_call(Generator *generator, Node *node) {
    Move moves[COMPILED_ARGUMENT_LIMIT + 1];
    unsigned last = node->input_count - 1U;
    Node *method = node->inputs[last];
    BuiltinFunction leaf =
        node_is_constant(method) ? builtins_find_leaf((const Method *)method->number) : NULL;
    unsigned count = 0;
    for (unsigned i = 0; i < last; i++)
        if (node->inputs[i])
            moves[count++] = (Move){i < ARGUMENT_REGISTER_COUNT && !leaf ? in_register(argument_registers[i])
                                                                         : thread_argument(i),
                                    node->inputs[i]};
    if (!leaf)
        moves[count++] = (Move){in_register(RAX), method};
    save_for_call(generator, node);
    emit_moves(generator, moves, count);
    give_up_registers(generator);
    if (leaf) {
        emit_leaf_call(generator, node, leaf);
        return define_result(generator, node);
    }
    emit_method_call(generator, node);
    take_result(generator, node);
}

static void emit_return(Generator *generator) {
    emit_epilogue(generator);
    assemble_number(&generator->assembler, X86_RET, 1);
}

static void emit_builtin(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    save_for_call(generator, node);
    for (unsigned i = 0; i < node->input_count; i++)
        if (node->inputs[i])
            emit_move(generator, frame_word(FRAME_HEADER_SLOTS + i), node->inputs[i]);
    give_up_registers(generator);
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
