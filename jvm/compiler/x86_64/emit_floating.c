// Machine code for floating-point arithmetic and conversions.
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/runtime/features.h"

// A slow path that leaves the node to the runtime.
static CodeLabel evaluate_slowly(Generator *generator, const Node *node, Register result, CodeLabel done) {
    CodeLabel start = begin_slow_path(generator);
    emit_evaluation(generator, node);
    assemble_move(&generator->assembler, in_register(result), in_register(RAX));
    end_slow_path(generator, done);
    return start;
}

// The processor answers NaN and what is out of range with the least value, which alone overflows here.
static void emit_truncation(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    Register operand = use_register(generator, node->inputs[0]);
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel unusual = evaluate_slowly(generator, node, result, done);
    assemble(assembler, X86_SSE_TRUNCATE | precision_of(node->inputs[0]->type) | width_of(node->type), result,
             in_register(operand));
    assemble_arithmetic(assembler, X86_CMP | width_of(node->type), in_register(result), 1);
    assemble_jump(assembler, IF_OVERFLOW, unusual);
    assembler_bind(assembler, done);
    define(generator, node, result);
}

// These instructions keep the rest of the register, so it is cleared, or they would wait for its old value.
static void emit_to_floating(Generator *generator, Node *node, unsigned encoding) {
    Place operand = use_place(generator, node->inputs[0]);
    Register result = take_register(generator, node);
    ASSEMBLE(generator, X86_XORPS, result, in_register(result));
    ASSEMBLE(generator, encoding, result, operand);
    define(generator, node, result);
}

// `encoding` combines the value with the mask, which has just the sign's bit set or just that one clear.
static void emit_sign_change(Generator *generator, Node *node, Encoding encoding) {
    uint64_t sign = node->type == TYPE_DOUBLE ? 1ULL << 63 : 1ULL << 31;
    Register result = take_copy(generator, node, node->inputs[0]);
    Place mask =
        assembler_constant(&generator->assembler, (int64_t)(encoding == X86_XORPS ? sign : sign - 1));
    assemble_move(&generator->assembler, in_register(XMM15), mask);
    ASSEMBLE(generator, encoding, result, in_register(XMM15));
    define(generator, node, result);
}

// The processor's choice is Java's unless there is a NaN, or the two are equal and so may be zeros of either
// sign.
static void emit_extreme(Generator *generator, Node *node, Encoding choice, Encoding of_equals) {
    Assembler *assembler = &generator->assembler;
    Register left = use_register(generator, node->inputs[0]);
    Place right = in_register(use_register(generator, node->inputs[1]));
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel unordered = evaluate_slowly(generator, node, result, done);
    CodeLabel equal_or_unordered = begin_slow_path(generator);
    assemble_jump(assembler, IF_PARITY, unordered);
    assemble(assembler, of_equals, result, right);
    end_slow_path(generator, done);
    assemble_move(assembler, in_register(result), in_register(left));
    assemble(assembler, node->type == TYPE_DOUBLE ? X86_UCOMISD : X86_UCOMISS, left, right);
    assemble_jump(assembler, IF_EQUAL, equal_or_unordered);
    assemble(assembler, choice | precision_of(node->type), result, right);
    assembler_bind(assembler, done);
    define(generator, node, result);
}

int32_t rounding_mode(Operation operation) {
    enum { TO_EVEN = 8, DOWN, UP }; // without the inexact exception
    return operation == OP_rint_double ? TO_EVEN : operation == OP_floor_double ? DOWN : UP;
}

static void emit_rounding(Generator *generator, Node *node) {
    if (!processor_features().sse4_1)
        return emit_evaluated(generator, node);
    Register result = take_copy(generator, node, node->inputs[0]);
    ASSEMBLE_WITH(generator, X86_SSE_ROUND, result, in_register(result),
                  rounding_mode((Operation)node->number), 1);
    define(generator, node, result);
}

// Adds to the third input, or multiplies the first, whichever can be overwritten.
void emit_multiply_add(Generator *generator, Node *node) {
    bool adds_in_place = dies_at(generator, node->inputs[2], node);
    Register factor = use_register(generator, node->inputs[1]);
    Place other = use_place(generator, node->inputs[adds_in_place ? 0 : 2]);
    Register result = take_copy(generator, node, node->inputs[adds_in_place ? 2 : 0]);
    assemble_vex(&generator->assembler,
                 (adds_in_place ? X86_FMADD_231 : X86_FMADD_213) | width_of(node->type), result, factor,
                 other);
    define(generator, node, result);
}

void emit_floating_operation(Generator *generator, Node *node) {
    unsigned precision = precision_of(node->type);
    Node *left = node->inputs[0], *right = node->inputs[node->input_count - 1];
    switch (node->number) {
    case EITHER_PRECISION(add): return emit_commutative(generator, node, X86_SSE_ADD | precision);
    case EITHER_PRECISION(sub): return emit_in_place(generator, node, X86_SSE_SUB | precision, left, right);
    case EITHER_PRECISION(mul): return emit_commutative(generator, node, X86_SSE_MUL | precision);
    case EITHER_PRECISION(div): return emit_in_place(generator, node, X86_SSE_DIV | precision, left, right);
    case EITHER_PRECISION(neg): return emit_sign_change(generator, node, X86_XORPS);
    case EITHER_PRECISION(abs): return emit_sign_change(generator, node, X86_ANDPS);
    case EITHER_PRECISION(min): return emit_extreme(generator, node, X86_SSE_MIN, X86_ORPS);
    case EITHER_PRECISION(max): return emit_extreme(generator, node, X86_SSE_MAX, X86_ANDPS);
    case OP_sqrt_double: return emit_to_floating(generator, node, X86_SSE_SQRT | precision);
    case OP_floor_double ... OP_ceil_double: return emit_rounding(generator, node);
    case EITHER_PRECISION(int_to):
    case EITHER_PRECISION(long_to):
        return emit_to_floating(generator, node, X86_SSE_FROM_INTEGER | precision | width_of(left->type));
    case OP_float_to_double:
    case OP_double_to_float:
        return emit_to_floating(generator, node, X86_SSE_CONVERT | precision_of(left->type));
    case EITHER_WIDTH(float_to):
    case EITHER_WIDTH(double_to): return emit_truncation(generator, node);
    default: return emit_evaluated(generator, node);
    }
}
