// Machine code for integer arithmetic.
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/runtime/features.h"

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

// Where the left operand lives on, the VEX form saves a copy.
void emit_in_place(Generator *generator, Node *node, unsigned encoding, Node *left, Node *right) {
    Assembler *assembler = &generator->assembler;
    Place operand = is_immediate(right) ? in_register(NO_REGISTER) : use_place(generator, right);
    Register result;
    if (type_is_floating(node->type) && processor_features().avx2 && !dies_at(generator, left, node)) {
        Register source = use_register(generator, left);
        result = take_any_register(generator, node);
        assemble_vex(assembler, encoding, result, source, operand);
    } else {
        result = take_copy(generator, node, left);
        if (is_immediate(right))
            assemble_arithmetic(assembler, encoding, in_register(result), (int32_t)constant_number(right));
        else
            assemble(assembler, encoding, result, operand);
    }
    define(generator, node, result);
}

void emit_commutative(Generator *generator, Node *node, unsigned encoding) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    bool is_swapped =
        left == generator->deferred || (!node_is_constant(right) && !dies_at(generator, left, node));
    emit_in_place(generator, node, encoding, is_swapped ? right : left, is_swapped ? left : right);
}

void emit_simple(Generator *generator, Node *node, unsigned encoding, Place operand) {
    Register result = take_any_register(generator, node);
    ASSEMBLE(generator, encoding, result, operand);
    define(generator, node, result);
}

static void emit_addition(Generator *generator, Node *node) {
    Node *right = node->inputs[1];
    if (dies_at(generator, node->inputs[0], node) || dies_at(generator, right, node))
        return emit_commutative(generator, node, X86_ADD | width_of(node->type));
    Register left = use_register(generator, node->inputs[0]);
    Place sum = is_immediate(right) ? memory_at(left, (int32_t)constant_number(right))
                                    : memory_indexed(left, use_register(generator, right), 0, 0);
    emit_simple(generator, node, X86_LEA | width_of(node->type), sum);
}

static void emit_mask(Generator *generator, Node *node) {
    int64_t mask = node_is_constant(node->inputs[1]) ? constant_number(node->inputs[1]) : 0;
    if (defer_mask(generator, node))
        return;
    if (mask != UINT8_MAX && mask != UINT16_MAX && mask != UINT32_MAX)
        return emit_commutative(generator, node, X86_AND | width_of(node->type));
    emit_simple(generator, node,
                mask == UINT8_MAX    ? X86_MOVZX_BYTE
                : mask == UINT16_MAX ? X86_MOVZX_SHORT
                                     : X86_LOAD,
                use_place(generator, node->inputs[0]));
}

// With a number, imul has an encoding of its own. Passes that replace values can leave one on either side.
static void emit_multiplication(Generator *generator, Node *node) {
    bool is_swapped = !is_immediate(node->inputs[1]);
    Node *operand = node->inputs[is_swapped], *number = node->inputs[!is_swapped];
    if (!is_immediate(number))
        return emit_commutative(generator, node, X86_IMUL | width_of(node->type));
    int64_t factor = constant_number(number);
    if (factor == 3 || factor == 5 || factor == 9) {
        Register left = use_register(generator, operand);
        return emit_simple(generator, node, X86_LEA | width_of(node->type),
                           memory_indexed(left, left, (unsigned)__builtin_ctzll((uint64_t)factor - 1), 0));
    }
    Place left = use_place(generator, operand);
    Register result = take_any_register(generator, node);
    ASSEMBLE_WITH(generator, X86_IMUL_NUMBER | width_of(node->type), result, left, (int32_t)factor, 4);
    define(generator, node, result);
}

// For an instruction of BMI, which overwrites neither operand.
static void emit_with_source(Generator *generator, Node *node, Encoding encoding, Node *source, Node *other) {
    Register reg = use_register(generator, source);
    Place operand = use_place(generator, other);
    Register result = take_any_register(generator, node);
    assemble_vex(&generator->assembler, encoding | width_of(node->type), result, reg, operand);
    define(generator, node, result);
}

// The processor masks the distance just as Java does.
static void emit_shift(Generator *generator, Node *node, Variant variant) {
    Node *distance = node->inputs[1];
    if (!node_is_constant(distance) && processor_features().bmi)
        return emit_with_source(generator, node,
                                variant == VARIANT_SHL   ? X86_SHLX
                                : variant == VARIANT_SHR ? X86_SHRX
                                                         : X86_SARX,
                                distance, node->inputs[0]);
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
    if (processor_features().bmi && !dies_at(generator, node->inputs[0], node)) {
        Place operand = in_register(use_register(generator, node->inputs[0]));
        Register result = take_register(generator, node);
        assemble_vex(&generator->assembler, X86_RORX | width_of(node->type), result, NO_REGISTER, operand);
        assemble_number(&generator->assembler, -node->number & 63, 1);
        return define(generator, node, result);
    }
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

void emit_evaluation(Generator *generator, const Node *node) {
    ASSEMBLE_WITH(generator, X86_STORE_NUMBER | WIDE, 0, thread_argument(0), (int32_t)node->number, 4);
    emit_runtime_call(generator, node, runtime_evaluate, 1);
}

void emit_evaluated(Generator *generator, Node *node) {
    emit_evaluation(generator, node);
    emit_conversion_of_bits(generator, node, take_any_register(generator, node), in_register(RAX));
}

static void emit_negation(Generator *generator, Node *node) {
    Register result = take_copy(generator, node, node->inputs[0]);
    ASSEMBLE(generator, X86_UNARY | width_of(node->type), VARIANT_NEG, in_register(result));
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

static void emit_bit_count(Generator *generator, Node *node) {
    if (!processor_features().popcnt)
        return emit_evaluated(generator, node);
    emit_simple(generator, node, X86_POPCNT | width_of(node->inputs[0]->type),
                use_place(generator, node->inputs[0]));
}

static void emit_operation(Generator *generator, Node *node) {
    unsigned width = width_of(node->type);
    Node *operand = node->inputs[0];
    switch (node->number) {
    case EITHER_WIDTH(add): return emit_addition(generator, node);
    case EITHER_WIDTH(sub): return emit_in_place(generator, node, X86_SUB | width, operand, node->inputs[1]);
    case EITHER_WIDTH(mul): return emit_multiplication(generator, node);
    case EITHER_WIDTH(div): return emit_division(generator, node, false);
    case EITHER_WIDTH(rem): return emit_division(generator, node, true);
    case EITHER_WIDTH(and): return emit_mask(generator, node);
    case EITHER_WIDTH(or): return emit_commutative(generator, node, X86_OR | width);
    case EITHER_WIDTH(xor): return emit_commutative(generator, node, X86_XOR | width);
    case EITHER_WIDTH(shl): return emit_shift(generator, node, VARIANT_SHL);
    case EITHER_WIDTH(shr): return emit_shift(generator, node, VARIANT_SAR);
    case EITHER_WIDTH(ushr): return emit_shift(generator, node, VARIANT_SHR);
    case EITHER_WIDTH(neg): return emit_negation(generator, node);
    case OP_int_to_byte: return emit_simple(generator, node, X86_MOVSX_BYTE, use_place(generator, operand));
    case OP_int_to_char: return emit_simple(generator, node, X86_MOVZX_SHORT, use_place(generator, operand));
    case OP_int_to_short: return emit_simple(generator, node, X86_MOVSX_SHORT, use_place(generator, operand));
    case OP_int_to_long: return emit_simple(generator, node, X86_MOVSXD, use_place(generator, operand));
    case OP_long_to_int: return emit_simple(generator, node, X86_LOAD, use_place(generator, operand));
    case EITHER_WIDTH(bit_count): return emit_bit_count(generator, node);
    case EITHER_WIDTH(leading_zeros): return emit_zero_count(generator, node, true);
    case EITHER_WIDTH(trailing_zeros): return emit_zero_count(generator, node, false);
    case EITHER_WIDTH(reverse_bytes): return emit_byte_reversal(generator, node);
    default: return emit_floating_operation(generator, node);
    }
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
    case NODE_RETYPE: define(generator, node, take_copy(generator, node, node->inputs[0])); break;
    case NODE_AND_NOT: emit_with_source(generator, node, X86_ANDN, node->inputs[0], node->inputs[1]); break;
    case NODE_MULTIPLY_ADD: emit_multiply_add(generator, node); break;
    case NODE_TEST:
    case NODE_SELECT: emit_choice(generator, node); break;
    case NODE_VECTOR_LOOP: emit_vector_loop(generator, node); break;
    case NODE_VECTOR_RESULT:
        emit_conversion_of_bits(generator, node, take_register(generator, node),
                                thread_argument((unsigned)node->number));
        break;
    default: return false;
    }
    return true;
}
