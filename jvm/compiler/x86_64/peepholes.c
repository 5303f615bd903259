// Rewrites nodes into what this processor does in fewer instructions. No other pass would understand the
// results.
#include "jvm/compiler/simplifying/simplifier.h"
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/interpreter/arithmetic.h"
#include "jvm/interpreter/builtins.h"
#include "jvm/runtime/features.h"

enum { LARGEST_DISPLACEMENT = 1 << 16 }; // elements

static bool has_constant(const Node *node, Operation operation) {
    return node_is_operation(node, operation) && node_is_constant(node->inputs[1]);
}

static float remainder_of_floats(float left, float right) {
    return (float)floating_remainder(left, right);
}

// A store cuts its value down anyway.
static void rewrite_stored_value(Node *store) {
    Node **value = &store->inputs[store->input_count - 1];
    unsigned size = type_size(store->memory_type);
    if ((size == 1 && node_is_operation(*value, OP_int_to_byte)) ||
        (size <= 2 &&
         (node_is_operation(*value, OP_int_to_char) || node_is_operation(*value, OP_int_to_short))))
        *value = (*value)->inputs[0];
}

// The constant in an index becomes the access's `number`. An address adds in 64 bits, which is the same if
// the constant is negative, since the whole index is not, or if the rest is not negative either.
static void rewrite_index(Node *access, const Node **last_index) {
    Node *index = access->inputs[1];
    int64_t constant = has_constant(index, OP_add_int)   ? constant_number(index->inputs[1])
                       : has_constant(index, OP_sub_int) ? -constant_number(index->inputs[1])
                                                         : 0;
    bool is_safe =
        constant < 0 ||
        (constant && (index->inputs[0] == *last_index || knowledge_maximum(index->inputs[0]) <= INT32_MAX));
    access->number = 0;
    if (is_safe && __builtin_llabs(constant) < LARGEST_DISPLACEMENT && !node_is_constant(index->inputs[0])) {
        access->inputs[1] = index->inputs[0];
        access->number = constant;
    } else {
        *last_index = index;
    }
}

// An instruction on 32 bits reads the lower half of a long, and an int's upper half is clear.
static void rewrite_mask(Node *node) {
    Node *left = node->inputs[0];
    if (node->type == TYPE_INT && node_is_operation(left, OP_long_to_int) &&
        node->inputs[1]->number == UINT8_MAX)
        node->inputs[0] = left->inputs[0];
    if (node->type == TYPE_LONG && node_is_operation(left, OP_int_to_long) &&
        node->inputs[1]->number == UINT32_MAX) {
        node->kind = NODE_RETYPE;
        node->inputs[0] = left->inputs[0];
        node->input_count = 1;
    }
}

static bool is_complement(const Node *node) {
    return (has_constant(node, OP_xor_int) || has_constant(node, OP_xor_long)) &&
           constant_number(node->inputs[1]) == -1;
}

static void rewrite_and(Node *node) {
    if (node_is_constant(node->inputs[1]))
        return rewrite_mask(node);
    bool side = is_complement(node->inputs[1]);
    if (!processor_features().bmi || !is_complement(node->inputs[side]))
        return;
    Node *other = node->inputs[!side];
    node->kind = NODE_AND_NOT;
    node->inputs[0] = node->inputs[side]->inputs[0];
    node->inputs[1] = other;
}

static void rewrite_operation(Node *node) {
    const Node *operand = node->inputs[0];
    switch (node->number) {
    case EITHER_WIDTH(and): return rewrite_and(node);
    case OP_int_to_long:
        if (knowledge_maximum(operand) <= INT32_MAX)
            node->kind = NODE_RETYPE;
        return;
    case OP_long_to_int:
        if (has_constant(operand, OP_ushr_long) && operand->inputs[1]->number & 32)
            node->kind = NODE_RETYPE;
        return;
    case EITHER_PRECISION(rem):
        node->kind = NODE_C_FUNCTION;
        node->number =
            node->type == TYPE_FLOAT ? (intptr_t)remainder_of_floats : (intptr_t)floating_remainder;
        return;
    default: return;
    }
}

static void find_leaf(Node *call) {
    const Node *method = call->inputs[call->input_count - 1];
    call->number =
        node_is_constant(method) ? (intptr_t)builtins_find_leaf((const Method *)method->number) : 0;
}

void apply_peepholes(Graph *graph) {
    FOR_EACH (block, graph->blocks) {
        const Node *last_index = block_last(block); // which is no index
        FOR_EACH (node, block->nodes) {
            if (node->kind == NODE_LOAD_ELEMENT || node->kind == NODE_STORE_ELEMENT)
                rewrite_index(node, &last_index);
            if (node->kind >= NODE_STORE_FIELD && node->kind <= NODE_STORE_RAW)
                rewrite_stored_value(node);
            if (node->kind == NODE_UNARY || node->kind == NODE_BINARY)
                rewrite_operation(node);
            if (node->kind == NODE_CALL)
                find_leaf(node);
        }
    }
    remove_dead_nodes(graph);
}
