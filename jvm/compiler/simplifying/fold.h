// What the files that fold nodes share. Each fold_ function returns the node itself if nothing is simpler.
#pragma once

#include "jvm/compiler/simplifying/simplifier.h"

static inline Node *constant(Simplifier *simplifier, BasicType type, int64_t number) {
    return graph_constant(simplifier->graph, type, value_long(number));
}

static inline Node *binary(Simplifier *simplifier, Operation operation, Node *left, Node *right) {
    return simplifier_make(simplifier, NODE_BINARY, left->type, operation, left, right);
}

static inline Node *binary_with(Simplifier *simplifier, Operation operation, Node *left, int64_t right) {
    return binary(simplifier, operation, left, constant(simplifier, left->type, right));
}

static inline bool is_power_of_two(int64_t number) {
    return number > 0 && (number & (number - 1)) == 0;
}

Node *fold_division(Simplifier *simplifier, Node *node, int64_t divisor, bool is_remainder);
Node *fold_object_node(Simplifier *simplifier, Node *node);
