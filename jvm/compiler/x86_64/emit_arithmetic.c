// Machine code for arithmetic, conversions and tests.
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/runtime/features.h"

static void emit_with_operand(Generator *generator, unsigned encoding, Register left, Node *right) {
    if (is_immediate(right))
        assemble_arithmetic(&generator->assembler, encoding, in_register(left),
                            (int32_t)constant_number(right));
    else
        ASSEMBLE(generator, encoding, left, use_place(generator, right));
}

static Flags emit_floating_test(Generator *generator, Relation relation, Node *left, Node *right) {
    // With the operands this way round, a NaN gives flags on which neither "above" holds.
    Register reg = use_register(generator, right);
    ASSEMBLE(generator, left->type == TYPE_DOUBLE ? X86_UCOMISD : X86_UCOMISS, reg,
             use_place(generator, left));
    if (relation != EQUAL)
        return relation == LESS ? IF_ABOVE : IF_ABOVE_EQUAL;
    ASSEMBLE(generator, X86_SET + IF_NOT_EQUAL, 0, in_register(RAX));
    ASSEMBLE(generator, X86_SET + IF_PARITY, 0, in_register(RCX));
    ASSEMBLE(generator, X86_OR_BYTE, RAX, in_register(RCX));
    return IF_EQUAL;
}

static Flags emit_integer_test(Generator *generator, Relation relation, Node *left, Node *right) {
    unsigned width = width_of(left->type);
    if (is_immediate(left) && !is_immediate(right)) {
        assemble_arithmetic(&generator->assembler, X86_CMP | width, use_place(generator, right),
                            (int32_t)constant_number(left));
        return relation == EQUAL ? IF_EQUAL : relation == LESS ? IF_GREATER : IF_ABOVE;
    }
    Register reg = use_register(generator, left);
    if (node_is_constant(right) && right->number == 0)
        ASSEMBLE(generator, X86_TEST | width, reg, in_register(reg));
    else
        emit_with_operand(generator, X86_CMP | width, reg, right);
    return relation == EQUAL ? IF_EQUAL : relation == LESS ? IF_LESS : IF_BELOW;
}

Flags emit_test(Generator *generator, const Node *node) {
    Node *left = node->inputs[0];
    return (type_is_floating(left->type) ? emit_floating_test : emit_integer_test)(
               generator, node->test.relation, left, node->inputs[1]) ^
           node->test.is_negated;
}

void emit_conversion_of_bits(Generator *generator, Node *node, Register to, Place from) {
    Assembler *assembler = &generator->assembler;
    if (width_of(node->type) || type_is_floating(node->type))
        assemble_move(assembler, in_register(to), from);
    else if (!from.is_memory && is_vector_register(from.base))
        assemble(assembler, X86_MOVD_FROM_VECTOR, from.base, in_register(to));
    else
        assemble(assembler, X86_LOAD, to, from);
    define(generator, node, to);
}

// `result = left operator right`, for an instruction that overwrites its left operand.
static void emit_in_place(Generator *generator, Node *node, unsigned encoding, bool is_commutative) {
    bool is_swapped =
        is_commutative && !node_is_constant(node->inputs[1]) && !dies_at(generator, node->inputs[0], node);
    Node *right = node->inputs[!is_swapped];
    Place operand = is_immediate(right) ? in_register(NO_REGISTER) : use_place(generator, right);
    Register result = take_copy(generator, node, node->inputs[is_swapped]);
    if (is_immediate(right))
        assemble_arithmetic(&generator->assembler, encoding, in_register(result),
                            (int32_t)constant_number(right));
    else
        ASSEMBLE(generator, encoding, result, operand);
    define(generator, node, result);
}

static void emit_simple(Generator *generator, Node *node, unsigned encoding, Place operand) {
    Register result = take_any_register(generator, node);
    ASSEMBLE(generator, encoding, result, operand);
    define(generator, node, result);
}

static void emit_addition(Generator *generator, Node *node) {
    Node *right = node->inputs[1];
    if (dies_at(generator, node->inputs[0], node) || dies_at(generator, right, node))
        return emit_in_place(generator, node, X86_ADD | width_of(node->type), true);
    Register left = use_register(generator, node->inputs[0]);
    Place sum = is_immediate(right) ? memory_at(left, (int32_t)constant_number(right))
                                    : memory_indexed(left, use_register(generator, right), 0, 0);
    emit_simple(generator, node, X86_LEA | width_of(node->type), sum);
}

static void emit_multiplication(Generator *generator, Node *node) {
    if (!is_immediate(node->inputs[1]))
        return emit_in_place(generator, node, X86_IMUL | width_of(node->type), true);
    int64_t factor = constant_number(node->inputs[1]);
    if (factor == 3 || factor == 5 || factor == 9) {
        Register left = use_register(generator, node->inputs[0]);
        return emit_simple(generator, node, X86_LEA | width_of(node->type),
                           memory_indexed(left, left, (unsigned)__builtin_ctzll((uint64_t)factor - 1), 0));
    }
    Place left = use_place(generator, node->inputs[0]);
    Register result = take_any_register(generator, node);
    ASSEMBLE_WITH(generator, X86_IMUL_NUMBER | width_of(node->type), result, left,
                  (int32_t)constant_number(node->inputs[1]), 4);
    define(generator, node, result);
}

// The processor masks the distance just as Java does.
static void emit_shift(Generator *generator, Node *node, Variant variant) {
    Node *distance = node->inputs[1];
    if (!node_is_constant(distance))
        emit_move(generator, in_register(RCX), distance);
    Register result = take_copy(generator, node, node->inputs[0]);
    if (node_is_constant(distance))
        ASSEMBLE_WITH(generator, X86_SHIFT_BY_NUMBER | width_of(node->type), variant, in_register(result),
                      (int32_t)(distance->number & 63), 1);
    else
        ASSEMBLE(generator, X86_SHIFT_BY_CL | width_of(node->type), variant, in_register(result));
    define(generator, node, result);
}

static void emit_rotation(Generator *generator, Node *node) {
    Register result = take_copy(generator, node, node->inputs[0]);
    ASSEMBLE_WITH(generator, X86_SHIFT_BY_NUMBER | width_of(node->type), VARIANT_ROL, in_register(result),
                  (int32_t)node->number, 1);
    define(generator, node, result);
}

// For the instructions that work on rdx and rax. Leaves the right operand in rcx.
static void load_wide_operands(Generator *generator, const Node *node) {
    emit_move(generator, in_register(RAX), node->inputs[0]);
    emit_move(generator, in_register(RCX), node->inputs[1]);
    claim_register(generator, RDX);
}

// The processor would fault on the least value divided by -1.
static void emit_division(Generator *generator, Node *node, bool is_remainder) {
    Assembler *assembler = &generator->assembler;
    unsigned width = width_of(node->type);
    load_wide_operands(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel by_minus_one = begin_slow_path(generator);
    assemble(assembler, X86_UNARY | width, VARIANT_NEG, in_register(RAX));
    assemble_constant(assembler, RDX, 0);
    end_slow_path(generator, done);
    assemble_arithmetic(assembler, X86_CMP | width, in_register(RCX), -1);
    assemble_jump(assembler, IF_EQUAL, by_minus_one);
    assemble_number(assembler, width ? X86_REX_W | X86_CDQ << 8 : X86_CDQ, width ? 2 : 1);
    assemble(assembler, X86_UNARY | width, VARIANT_IDIV, in_register(RCX));
    assembler_bind(assembler, done);
    emit_conversion_of_bits(generator, node, take_any_register(generator, node),
                            in_register(is_remainder ? RDX : RAX));
}

static void emit_evaluation(Generator *generator, const Node *node) {
    ASSEMBLE_WITH(generator, X86_STORE_NUMBER | WIDE, 0, thread_argument(0), (int32_t)node->number, 4);
    emit_runtime_call(generator, node, runtime_evaluate, 1);
}

// The processor answers NaN and what is out of range with the least value, which alone overflows here.
static void emit_truncation(Generator *generator, Node *node) {
    Assembler *assembler = &generator->assembler;
    Register operand = use_register(generator, node->inputs[0]);
    Register result = take_register(generator, node);
    CodeLabel done = assembler_new_label(assembler);
    CodeLabel unusual = begin_slow_path(generator);
    emit_evaluation(generator, node);
    assemble_move(assembler, in_register(result), in_register(RAX));
    end_slow_path(generator, done);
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
    assemble_constant(&generator->assembler, RAX, encoding == X86_XORPS ? sign : sign - 1);
    assemble_move(&generator->assembler, in_register(XMM15), in_register(RAX));
    ASSEMBLE(generator, encoding, result, in_register(XMM15));
    define(generator, node, result);
}

static void emit_negation(Generator *generator, Node *node) {
    Register result = take_copy(generator, node, node->inputs[0]);
    ASSEMBLE(generator, X86_UNARY | width_of(node->type), VARIANT_NEG, in_register(result));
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
    CodeLabel unordered = begin_slow_path(generator);
    emit_evaluation(generator, node);
    assemble_move(assembler, in_register(result), in_register(RAX));
    end_slow_path(generator, done);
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

// The scans leave their result undefined for zero. That of the highest bit is the number of zeros, inverted.
static void emit_zero_count(Generator *generator, Node *node, bool is_leading) {
    Assembler *assembler = &generator->assembler;
    unsigned width = width_of(node->inputs[0]->type);
    int32_t bits = width ? 64 : 32;
    Place operand = use_place(generator, node->inputs[0]);
    Register result = take_any_register(generator, node);
    assemble_constant(assembler, RAX, (uint64_t)(is_leading ? 2 * bits - 1 : bits));
    assemble(assembler, (is_leading ? X86_BSR : X86_BSF) | width, result, operand);
    assemble(assembler, X86_CMOV + IF_EQUAL, result, in_register(RAX));
    if (is_leading)
        assemble_arithmetic(assembler, X86_XOR, in_register(result), bits - 1);
    define(generator, node, result);
}

static void emit_byte_reversal(Generator *generator, Node *node) {
    Register result = take_copy(generator, node, node->inputs[0]);
    assemble_short_form(&generator->assembler, X86_BSWAP | width_of(node->type), result);
    define(generator, node, result);
}

static void emit_rounding(Generator *generator, Node *node) {
    enum { TO_EVEN = 8, DOWN, UP }; // without the inexact exception
    Register result = take_copy(generator, node, node->inputs[0]);
    int32_t mode = node->number == OP_rint_double ? TO_EVEN : node->number == OP_floor_double ? DOWN : UP;
    ASSEMBLE_WITH(generator, X86_SSE_ROUND, result, in_register(result), mode, 1);
    define(generator, node, result);
}

// For what not every processor has an instruction for.
static void emit_optional(Generator *generator, Node *node) {
    bool counts = node->number == OP_bit_count_int || node->number == OP_bit_count_long;
    bool rounds = node->number >= OP_floor_double && node->number <= OP_ceil_double;
    if (counts && processor_features().popcnt)
        return emit_simple(generator, node, X86_POPCNT | width_of(node->inputs[0]->type),
                           use_place(generator, node->inputs[0]));
    if (rounds && processor_features().sse4_1)
        return emit_rounding(generator, node);
    emit_evaluation(generator, node);
    emit_conversion_of_bits(generator, node, take_any_register(generator, node), in_register(RAX));
}

static void emit_operation(Generator *generator, Node *node) {
    unsigned width = width_of(node->type);
    unsigned precision = precision_of(node->type);
    Node *operand = node->inputs[0];
    switch (node->number) {
    case EITHER_WIDTH(add): return emit_addition(generator, node);
    case EITHER_WIDTH(sub): return emit_in_place(generator, node, X86_SUB | width, false);
    case EITHER_WIDTH(mul): return emit_multiplication(generator, node);
    case EITHER_WIDTH(div): return emit_division(generator, node, false);
    case EITHER_WIDTH(rem): return emit_division(generator, node, true);
    case EITHER_WIDTH(and): return emit_in_place(generator, node, X86_AND | width, true);
    case EITHER_WIDTH(or): return emit_in_place(generator, node, X86_OR | width, true);
    case EITHER_WIDTH(xor): return emit_in_place(generator, node, X86_XOR | width, true);
    case EITHER_WIDTH(shl): return emit_shift(generator, node, VARIANT_SHL);
    case EITHER_WIDTH(shr): return emit_shift(generator, node, VARIANT_SAR);
    case EITHER_WIDTH(ushr): return emit_shift(generator, node, VARIANT_SHR);
    case EITHER_PRECISION(add): return emit_in_place(generator, node, X86_SSE_ADD | precision, true);
    case EITHER_PRECISION(sub): return emit_in_place(generator, node, X86_SSE_SUB | precision, false);
    case EITHER_PRECISION(mul): return emit_in_place(generator, node, X86_SSE_MUL | precision, true);
    case EITHER_PRECISION(div): return emit_in_place(generator, node, X86_SSE_DIV | precision, false);
    case EITHER_WIDTH(neg): return emit_negation(generator, node);
    case EITHER_PRECISION(neg): return emit_sign_change(generator, node, X86_XORPS);
    case EITHER_PRECISION(abs): return emit_sign_change(generator, node, X86_ANDPS);
    case EITHER_PRECISION(min): return emit_extreme(generator, node, X86_SSE_MIN, X86_ORPS);
    case EITHER_PRECISION(max): return emit_extreme(generator, node, X86_SSE_MAX, X86_ANDPS);
    case OP_sqrt_double: return emit_to_floating(generator, node, X86_SSE_SQRT | precision);
    case OP_int_to_byte: return emit_simple(generator, node, X86_MOVSX_BYTE, use_place(generator, operand));
    case OP_int_to_char: return emit_simple(generator, node, X86_MOVZX_SHORT, use_place(generator, operand));
    case OP_int_to_short: return emit_simple(generator, node, X86_MOVSX_SHORT, use_place(generator, operand));
    case OP_int_to_long: return emit_simple(generator, node, X86_MOVSXD, use_place(generator, operand));
    case OP_long_to_int: return emit_simple(generator, node, X86_LOAD, use_place(generator, operand));
    case EITHER_PRECISION(int_to):
    case EITHER_PRECISION(long_to):
        return emit_to_floating(generator, node, X86_SSE_FROM_INTEGER | precision | width_of(operand->type));
    case OP_float_to_double:
    case OP_double_to_float:
        return emit_to_floating(generator, node, X86_SSE_CONVERT | precision_of(operand->type));
    case EITHER_WIDTH(float_to):
    case EITHER_WIDTH(double_to): return emit_truncation(generator, node);
    case EITHER_WIDTH(leading_zeros): return emit_zero_count(generator, node, true);
    case EITHER_WIDTH(trailing_zeros): return emit_zero_count(generator, node, false);
    case EITHER_WIDTH(reverse_bytes): return emit_byte_reversal(generator, node);
    default: return emit_optional(generator, node);
    }
}

static void emit_selection(Generator *generator, Node *node) {
    Flags flags = emit_test(generator, node);
    generator->locked = 0;
    bool is_swapped = dies_at(generator, node->inputs[2], node);
    Place other = use_place(generator, node->inputs[2 + is_swapped]);
    Register result = take_copy(generator, node, node->inputs[3 - is_swapped]);
    ASSEMBLE(generator, (X86_CMOV + (flags ^ is_swapped)) | width_of(node->type), result, other);
    define(generator, node, result);
}

bool emit_arithmetic(Generator *generator, Node *node) {
    switch (node->kind) {
    case NODE_UNARY:
    case NODE_BINARY: emit_operation(generator, node); break;
    case NODE_ROTATE: emit_rotation(generator, node); break;
    case NODE_MULTIPLY_HIGH:
        load_wide_operands(generator, node);
        ASSEMBLE(generator, X86_UNARY | WIDE, VARIANT_MUL_WIDE, in_register(RCX));
        define(generator, node, RDX);
        break;
    case NODE_REINTERPRET: {
        Place from = use_place(generator, node->inputs[0]);
        emit_conversion_of_bits(generator, node, take_any_register(generator, node), from);
        break;
    }
    case NODE_TEST:
        ASSEMBLE(generator, X86_SET + emit_test(generator, node), 0, in_register(RAX));
        emit_simple(generator, node, X86_MOVZX_BYTE, in_register(RAX));
        break;
    case NODE_VECTOR_LOOP: emit_vector_loop(generator, node); break;
    case NODE_VECTOR_SUM:
        emit_conversion_of_bits(generator, node, take_register(generator, node), in_register(RAX));
        break;
    case NODE_SELECT: emit_selection(generator, node); break;
    default: return false;
    }
    return true;
}
