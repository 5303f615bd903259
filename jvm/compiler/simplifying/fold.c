// Constant folding and algebra.
#include "jvm/compiler/simplifying/fold.h"

#include "jvm/interpreter/arithmetic.h"

static Value value_of(const Node *constant) {
    return (Value){.l = constant->number};
}

// Across blocks the inner sum's operand would live longer, which pays only if nothing is left to add.
static Node *fold_addition(Simplifier *simplifier, Node *node, int64_t right) {
    Node *left = node->inputs[0];
    if (left->kind == NODE_BINARY && left->number == node->number && node_is_constant(left->inputs[1]) &&
        (left->block == simplifier->block || constant_number(left->inputs[1]) + right == 0))
        return binary_with(simplifier, (Operation)node->number, left->inputs[0],
                           constant_number(left->inputs[1]) + right);
    return right == 0 ? left : node;
}

static Node *fold_multiplication(Simplifier *simplifier, Node *node, int64_t right) {
    if (is_power_of_two(right))
        return binary_with(simplifier, node->type == TYPE_INT ? OP_shl_int : OP_shl_long, node->inputs[0],
                           __builtin_ctzll((uint64_t)right));
    return right == 0 ? node->inputs[1] : node;
}

static Node *fold_mask(Node *node, int64_t mask) {
    Node *left = node->inputs[0];
    if (mask == 0)
        return node->inputs[1];
    bool keeps_all = node->type == TYPE_INT && is_power_of_two(mask + 1) && knowledge_maximum(left) <= mask;
    return mask == -1 || keeps_all ? left : node;
}

static Node *fold_with_constant(Simplifier *simplifier, Node *node, int64_t right) {
    switch (node->number) {
    case EITHER_WIDTH(add): return fold_addition(simplifier, node, right);
    case EITHER_WIDTH(sub):
    case EITHER_WIDTH(or):
    case EITHER_WIDTH(xor):
    case EITHER_WIDTH(shl):
    case EITHER_WIDTH(shr):
    case EITHER_WIDTH(ushr): return right == 0 ? node->inputs[0] : node;
    case EITHER_WIDTH(and): return fold_mask(node, right);
    case EITHER_WIDTH(mul): return fold_multiplication(simplifier, node, right);
    case EITHER_WIDTH(div): return fold_division(simplifier, node, right, false);
    case EITHER_WIDTH(rem): return fold_division(simplifier, node, right, true);
    default: return node;
    }
}

static bool is_shift_by_constant(const Node *node, Operation of_int, Operation of_long) {
    return node->kind == NODE_BINARY && (node->number == of_int || node->number == of_long) &&
           node_is_constant(node->inputs[1]);
}

// Java has no operator for a rotation, so it is written as two shifts that are joined. NULL if these are not.
static Node *fold_rotation(Simplifier *simplifier, Node *up, const Node *down) {
    int64_t mask = up->type == TYPE_INT ? 31 : 63;
    if (!is_shift_by_constant(up, OP_shl_int, OP_shl_long) ||
        !is_shift_by_constant(down, OP_ushr_int, OP_ushr_long) || up->inputs[0] != down->inputs[0] ||
        (up->inputs[1]->number + down->inputs[1]->number) & mask)
        return NULL;
    return simplifier_make(simplifier, NODE_ROTATE, up->type, up->inputs[1]->number & mask, up->inputs[0],
                           NULL);
}

// Doubling is exact, and so is the reciprocal of a power of two, so these give the very same results sooner.
static Node *fold_floating(Simplifier *simplifier, Node *node) {
    bool is_float = node->type == TYPE_FLOAT;
    Node *left = node->inputs[0];
    double right = is_float ? value_of(node->inputs[1]).f : value_of(node->inputs[1]).d;
    switch (node->number) {
    case EITHER_PRECISION(mul):
        return right == 2 ? binary(simplifier, is_float ? OP_add_float : OP_add_double, left, left) : node;
    case EITHER_PRECISION(div):
        if (!(right >= 2 && right <= INT32_MAX && right == (int32_t)right && is_power_of_two((int32_t)right)))
            return node;
        return binary(simplifier, is_float ? OP_mul_float : OP_mul_double, left,
                      graph_constant(simplifier->graph, node->type,
                                     is_float ? value_float((float)(1 / right)) : value_double(1 / right)));
    default: return node;
    }
}

static bool operation_is_commutative(Operation operation) {
    switch (operation) {
    case EITHER_PRECISION(mul):
    case EITHER_WIDTH(add):
    case EITHER_WIDTH(mul):
    case EITHER_WIDTH(and):
    case EITHER_WIDTH(or):
    case EITHER_WIDTH(xor): return true;
    default: return false;
    }
}

static Node *fold_arithmetic(Simplifier *simplifier, Node *node) {
    Node *left = node->inputs[0];
    Node *right = node->inputs[node->input_count - 1];
    Value result;
    if (node_is_constant(left) && node_is_constant(right) &&
        arithmetic_evaluate((Operation)node->number, value_of(left), value_of(right), &result))
        return graph_constant(simplifier->graph, node->type, result);
    if (node->number == OP_long_to_int && left->kind == NODE_UNARY && left->number == OP_int_to_long)
        return left->inputs[0];
    if (node_is_constant(left) && !node_is_constant(right) &&
        operation_is_commutative((Operation)node->number))
        return binary(simplifier, (Operation)node->number, right, left);
    if (node->number == OP_int_to_char && knowledge_maximum(left) <= UINT16_MAX)
        return left;
    if (node->number == OP_ushr_int && node_is_constant(right) &&
        knowledge_maximum(left) >> (right->number & 31) == 0)
        return constant(simplifier, TYPE_INT, 0);
    if (node->number == OP_or_int || node->number == OP_or_long) {
        Node *rotation = fold_rotation(simplifier, left, right) ?: fold_rotation(simplifier, right, left);
        if (rotation)
            return rotation;
    }
    if (node->kind != NODE_BINARY || !node_is_constant(right))
        return node;
    return type_is_floating(node->type) ? fold_floating(simplifier, node)
                                        : fold_with_constant(simplifier, node, constant_number(right));
}

Node *fold(Simplifier *simplifier, Node *node) {
    switch (node->kind) {
    case NODE_UNARY:
    case NODE_BINARY: return fold_arithmetic(simplifier, node);
    case NODE_REINTERPRET:
        return node_is_constant(node->inputs[0]) ? constant(simplifier, node->type, node->inputs[0]->number)
                                                 : node;
    case NODE_TEST: {
        Truth truth = knowledge_decide(simplifier, node);
        return truth == IS_UNKNOWN ? node : constant(simplifier, TYPE_INT, truth);
    }
    default: return fold_object_node(simplifier, node);
    }
}
