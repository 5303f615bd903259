// Division by a constant, as multiplication and shifts.
#include "jvm/compiler/simplifying/fold.h"

// Both follow Granlund and Montgomery, "Division by Invariant Integers using Multiplication", section 5.

static Node *divide_int(Simplifier *simplifier, Node *dividend, int64_t divisor) {
    int shift = 31 + 64 - __builtin_clzll((uint64_t)divisor - 1);
    Node *wide = simplifier_make(simplifier, NODE_UNARY, TYPE_LONG, OP_int_to_long, dividend, NULL);
    Node *product =
        binary_with(simplifier, OP_mul_long, wide, (int64_t)((1ULL << shift) / (uint64_t)divisor + 1));
    Node *floor = simplifier_make(simplifier, NODE_UNARY, TYPE_INT, OP_long_to_int,
                                  binary_with(simplifier, OP_shr_long, product, shift), NULL);
    if (knowledge_is_non_negative(simplifier, dividend))
        return floor;
    return binary(simplifier, OP_sub_int, floor, binary_with(simplifier, OP_shr_int, dividend, 31));
}

static Node *divide_long(Simplifier *simplifier, Node *dividend, int64_t divisor) {
    int bits = 64 - __builtin_clzll((uint64_t)divisor - 1);
    int64_t factor = (int64_t)(((unsigned __int128)1 << (63 + bits)) / (uint64_t)divisor + 1);
    Node *high = simplifier_make(simplifier, NODE_MULTIPLY_HIGH, TYPE_LONG, 0, dividend,
                                 constant(simplifier, TYPE_LONG, factor));
    Node *floor =
        binary_with(simplifier, OP_shr_long, binary(simplifier, OP_add_long, high, dividend), bits - 1);
    return binary(simplifier, OP_sub_long, floor, binary_with(simplifier, OP_shr_long, dividend, 63));
}

#define OF_WIDTH(name, value) ((value)->type == TYPE_INT ? OP_##name##_int : OP_##name##_long)

// A negative dividend is raised by just under the divisor, so that a shift or a mask rounds toward zero.
static Node *divide_by_shifting(Simplifier *simplifier, Node *dividend, int shift, bool is_remainder) {
    int bits = dividend->type == TYPE_INT ? 32 : 64;
    Node *sign = shift == 1 ? dividend : binary_with(simplifier, OF_WIDTH(shr, dividend), dividend, bits - 1);
    Node *raise = binary_with(simplifier, OF_WIDTH(ushr, dividend), sign, bits - shift);
    Node *raised = binary(simplifier, OF_WIDTH(add, dividend), dividend, raise);
    if (!is_remainder)
        return binary_with(simplifier, OF_WIDTH(shr, dividend), raised, shift);
    return binary(simplifier, OF_WIDTH(sub, dividend),
                  binary_with(simplifier, OF_WIDTH(and, dividend), raised, (1LL << shift) - 1), raise);
}

Node *fold_division(Simplifier *simplifier, Node *node, int64_t divisor, bool is_remainder) {
    Node *dividend = node->inputs[0];
    if (divisor < 2)
        return node;
    int shift = __builtin_ctzll((uint64_t)divisor);
    if (is_power_of_two(divisor) && knowledge_is_non_negative(simplifier, dividend))
        return is_remainder ? binary_with(simplifier, OP_and_int, dividend, divisor - 1)
                            : binary_with(simplifier, OP_shr_int, dividend, shift);
    if (is_power_of_two(divisor))
        return divide_by_shifting(simplifier, dividend, shift, is_remainder);
    Node *quotient = (node->type == TYPE_INT ? divide_int : divide_long)(simplifier, dividend, divisor);
    if (!is_remainder)
        return quotient;
    return binary(simplifier, OF_WIDTH(sub, node), dividend,
                  binary_with(simplifier, OF_WIDTH(mul, node), quotient, divisor));
}

// Takes apart the remainder that divide_by_shifting makes.
void fold_divisibility_test(Simplifier *simplifier, Node *test) {
    const Node *remainder = test->inputs[0];
    if (test->test.relation != EQUAL || !node_is_constant(test->inputs[1]) || test->inputs[1]->number != 0 ||
        !node_is_operation(remainder, OF_WIDTH(sub, remainder)))
        return;
    const Node *masked = remainder->inputs[0], *raise = remainder->inputs[1];
    if (!node_is_operation(masked, OF_WIDTH(and, masked)) || !node_is_operation(raise, OF_WIDTH(ushr, raise)))
        return;
    const Node *raised = masked->inputs[0], *distance = raise->inputs[1];
    Node *mask = masked->inputs[1];
    uint64_t ones = remainder->type == TYPE_INT ? UINT32_MAX : UINT64_MAX;
    if (node_is_operation(raised, OF_WIDTH(add, raised)) && raised->inputs[1] == raise &&
        node_is_constant(distance) && node_is_constant(mask) &&
        (uint64_t)mask->number == ones >> (distance->number & (ones == UINT32_MAX ? 31 : 63)))
        test->inputs[0] = binary(simplifier, OF_WIDTH(and, mask), raised->inputs[0], mask);
}
