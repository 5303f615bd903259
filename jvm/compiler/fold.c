// Constant folding, algebra, and what can be read off classes at compile time.
#include "jvm/compiler/simplifier.h"
#include "jvm/interpreter/arithmetic.h"
#include "jvm/jni/values.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"

static Value value_of(const Node *constant) {
    return (Value){.l = constant->number};
}

static Node *constant(Simplifier *simplifier, BasicType type, int64_t number) {
    return graph_constant(simplifier->graph, type, value_long(number));
}

static Node *binary(Simplifier *simplifier, Operation operation, Node *left, Node *right) {
    return simplifier_make(simplifier, NODE_BINARY, left->type, operation, left, right);
}

static Node *binary_with(Simplifier *simplifier, Operation operation, Node *left, int64_t right) {
    return binary(simplifier, operation, left, constant(simplifier, left->type, right));
}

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

static bool is_power_of_two(int64_t number) {
    return number > 0 && (number & (number - 1)) == 0;
}

// A negative dividend is raised by just under the divisor, so that the shift rounds toward zero.
static Node *divide_by_shifting(Simplifier *simplifier, Node *dividend, int shift) {
    bool is_int = dividend->type == TYPE_INT;
    int bits = is_int ? 32 : 64;
    Node *sign = shift == 1 ? dividend
                            : binary_with(simplifier, is_int ? OP_shr_int : OP_shr_long, dividend, bits - 1);
    Node *raise = binary_with(simplifier, is_int ? OP_ushr_int : OP_ushr_long, sign, bits - shift);
    return binary_with(simplifier, is_int ? OP_shr_int : OP_shr_long,
                       binary(simplifier, is_int ? OP_add_int : OP_add_long, dividend, raise), shift);
}

static Node *fold_division(Simplifier *simplifier, Node *node, int64_t divisor, bool is_remainder) {
    Node *dividend = node->inputs[0];
    bool is_int = node->type == TYPE_INT;
    if (divisor < 2)
        return node;
    if (is_power_of_two(divisor) && knowledge_is_non_negative(simplifier, dividend))
        return is_remainder
                   ? binary_with(simplifier, OP_and_int, dividend, divisor - 1)
                   : binary_with(simplifier, OP_shr_int, dividend, __builtin_ctzll((uint64_t)divisor));
    Node *quotient = is_power_of_two(divisor)
                         ? divide_by_shifting(simplifier, dividend, __builtin_ctzll((uint64_t)divisor))
                     : is_int ? divide_int(simplifier, dividend, divisor)
                              : divide_long(simplifier, dividend, divisor);
    if (!is_remainder)
        return quotient;
    return binary(simplifier, is_int ? OP_sub_int : OP_sub_long, dividend,
                  binary_with(simplifier, is_int ? OP_mul_int : OP_mul_long, quotient, divisor));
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

static Class *class_named_by(const Node *node) {
    return node_is_constant(node) ? (Class *)node->number : NULL;
}

static Node *fold_class_of(Simplifier *simplifier, Node *node) {
    Node *object = node->inputs[0];
    if (node_exact_class(object))
        return graph_pointer(simplifier->graph, node_exact_class(object));
    if (node->input_count == 2 && node_is_constant(object))
        return node->inputs[1];
    if (node->input_count == 2 && knowledge_is_non_null(simplifier, object))
        node->input_count = 1;
    return node;
}

static Node *fold_length(Simplifier *simplifier, Node *node) {
    const Node *array = node->inputs[0];
    if (array->kind == NODE_METADATA && array->root_load)
        return constant(simplifier, TYPE_INT, instruction_root_length(array->root_load));
    return array->kind == NODE_NEW_ARRAY ? array->inputs[1] : node;
}

static Node *fold_subtype_test(Simplifier *simplifier, Node *node) {
    Node *tested = node->inputs[0];
    const Class *class = class_named_by(tested);
    const Class *super = class_named_by(node->inputs[1]);
    if (tested == node->inputs[1] || (super == LOADED_CLASS(Object) && tested->kind == NODE_CLASS_OF))
        return constant(simplifier, TYPE_INT, true);
    if (class && super)
        return constant(simplifier, TYPE_INT, class_is_subtype(class, super));
    if (!super || super->display_index == CLASS_NOT_IN_DISPLAY)
        return node;
    if (!(super->access & JVM_ACC_FINAL) || super->layout == LAYOUT_REFERENCE_ARRAY)
        tested = simplifier_make(simplifier, NODE_METADATA, TYPE_LONG,
                                 (int64_t)(offsetof(Class, display) + super->display_index * sizeof(Class *)),
                                 tested, NULL);
    return simplifier_make(simplifier, NODE_TEST, TYPE_INT, 0, tested, node->inputs[1]);
}

static Node *fold_metadata(Simplifier *simplifier, Node *node) {
    Node *address = node->inputs[0];
    if (address->kind == NODE_BINARY && address->number == OP_add_long &&
        node_is_constant(address->inputs[1])) {
        node->number += address->inputs[1]->number;
        address = node->inputs[0] = address->inputs[0];
    }
    if (!node_is_constant(address) || node->type == TYPE_REFERENCE)
        return node;
    return graph_constant(simplifier->graph, node->type,
                          value_load((void *)(address->number + node->number), node->memory_type));
}

static Node *fold_itable_row(Simplifier *simplifier, Node *node) {
    const Class *class = class_named_by(node->inputs[0]);
    const Class *interface = class_named_by(node->inputs[1]);
    if (!class || !interface)
        return node;
    const ItableRow *row = class_itable_row(class, interface);
    return row && !row->methods ? node : graph_pointer(simplifier->graph, row ? row->methods : NULL);
}

// NULL unless the mirror comes from getClass.
static Node *class_of_mirror(const Node *mirror) {
    const Node *root = mirror->kind == NODE_METADATA ? mirror->inputs[0] : NULL;
    return root && root->kind == NODE_METADATA && root->number == offsetof(Class, mirror) ? root->inputs[0]
                                                                                          : NULL;
}

static Node *fold_field(Node *load) {
    const Node *object = load->inputs[0];
    if (load->type == TYPE_LONG && load->memory_type == TYPE_INT) // see record_of
        return class_of_mirror(object) ?: load;
    return object->kind == NODE_BOX && object->inputs[1]->type == load->memory_type ? object->inputs[1]
                                                                                    : load;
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
    case NODE_ARRAY_LENGTH: return fold_length(simplifier, node);
    case NODE_LOAD_FIELD: return fold_field(node);
    case NODE_CLASS_OF: return fold_class_of(simplifier, node);
    case NODE_IS_SUBTYPE: return fold_subtype_test(simplifier, node);
    case NODE_METADATA: return fold_metadata(simplifier, node);
    case NODE_ITABLE_ROW: return fold_itable_row(simplifier, node);
    default: return node;
    }
}
