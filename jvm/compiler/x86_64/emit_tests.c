// Machine code for comparisons, and for choosing a value by one.
#include "jvm/compiler/x86_64/generator.h"

static Flags emit_floating_test(Generator *generator, Relation relation, Node *left, Node *right) {
    // With the operands this way round, a NaN gives flags on which neither "above" holds.
    Register reg = use_register(generator, right);
    ASSEMBLE(generator, left->type == TYPE_DOUBLE ? X86_UCOMISD : X86_UCOMISS, reg,
             use_place(generator, left));
    if (relation != EQUAL)
        return relation == LESS ? IF_ABOVE : IF_ABOVE_EQUAL;
    if (left == right)
        return IF_PARITY ^ 1;
    ASSEMBLE(generator, X86_SET + IF_NOT_EQUAL, 0, in_register(RAX));
    ASSEMBLE(generator, X86_SET + IF_PARITY, 0, in_register(RCX));
    ASSEMBLE(generator, X86_OR_BYTE, RAX, in_register(RCX));
    return IF_EQUAL;
}

static void emit_comparison(Generator *generator, Node *left, Node *right) {
    bool is_deferred = left == generator->deferred;
    unsigned width = is_deferred && left->kind == NODE_CLASS_OF ? 0 : width_of(left->type);
    if (is_deferred && left->kind == NODE_BINARY)
        return ASSEMBLE_WITH(generator, X86_UNARY | width, VARIANT_TEST, use_place(generator, left),
                             (int32_t)left->inputs[1]->number, sizeof(int32_t));
    Place place = is_deferred ? use_place(generator, left) : in_register(use_register(generator, left));
    if (!place.is_memory && node_is_constant(right) && right->number == 0)
        ASSEMBLE(generator, X86_TEST | width, place.base, place);
    else if (is_immediate(right))
        assemble_arithmetic(&generator->assembler, X86_CMP | width, place, (int32_t)constant_number(right));
    else
        ASSEMBLE(generator, X86_CMP | width, place.base, use_place(generator, right));
}

// An immediate must be on the right, and so must memory unless it is compared with an immediate.
static Flags emit_integer_test(Generator *generator, Relation relation, Node *left, Node *right) {
    bool is_swapped = !is_immediate(right) && (is_immediate(left) || left == generator->deferred);
    emit_comparison(generator, is_swapped ? right : left, is_swapped ? left : right);
    if (relation == EQUAL)
        return IF_EQUAL;
    if (is_swapped)
        return relation == LESS ? IF_GREATER : IF_ABOVE;
    return relation == LESS ? IF_LESS : IF_BELOW;
}

Flags emit_test(Generator *generator, const Node *node) {
    Node *left = node->inputs[0];
    return (type_is_floating(left->type) ? emit_floating_test : emit_integer_test)(
               generator, node->test.relation, left, node->inputs[1]) ^
           node->test.is_negated;
}

static void emit_outcome(Generator *generator, Node *node) {
    ASSEMBLE(generator, X86_SET + emit_test(generator, node), 0, in_register(RAX));
    emit_simple(generator, node, X86_MOVZX_BYTE, in_register(RAX));
}

static void emit_integer_selection(Generator *generator, Node *node) {
    Flags flags = emit_test(generator, node);
    generator->locked = 0;
    bool is_swapped = dies_at(generator, node->inputs[2], node);
    Place other = use_place(generator, node->inputs[2 + is_swapped]);
    Register result = take_copy(generator, node, node->inputs[3 - is_swapped]);
    ASSEMBLE(generator, (X86_CMOV + (flags ^ is_swapped)) | width_of(node->type), result, other);
    define(generator, node, result);
}

// All four inputs have one type. The processor's minimum and maximum are defined as just such choices.
static void emit_floating_selection(Generator *generator, Node *node) {
    Node *left = node->inputs[0], *right = node->inputs[1];
    Node *chosen = node->inputs[2 + node->test.is_negated], *other = node->inputs[3 - node->test.is_negated];
    unsigned precision = precision_of(node->type);
    if (node->test.relation == LESS &&
        ((chosen == left && other == right) || (chosen == right && other == left)))
        return emit_in_place(generator, node, (chosen == left ? X86_SSE_MIN : X86_SSE_MAX) | precision,
                             chosen, other);
    _Static_assert(EQUAL == 0 && LESS == 1 && LESS_EQUAL == 2, "as the instruction numbers them");
    Place rest = in_register(use_register(generator, other)), bound = use_place(generator, right);
    Register result = take_register(generator, node);
    emit_move(generator, in_register(result), chosen);
    emit_move(generator, in_register(XMM15), left);
    ASSEMBLE_WITH(generator, X86_SSE_COMPARE | precision, XMM15, bound, node->test.relation, 1);
    ASSEMBLE(generator, X86_ANDPS, result, in_register(XMM15));
    ASSEMBLE(generator, X86_ANDNPS, XMM15, rest);
    ASSEMBLE(generator, X86_ORPS, result, in_register(XMM15));
    define(generator, node, result);
}

void emit_choice(Generator *generator, Node *node) {
    if (node->kind == NODE_TEST)
        emit_outcome(generator, node);
    else if (type_is_floating(node->type))
        emit_floating_selection(generator, node);
    else
        emit_integer_selection(generator, node);
}
