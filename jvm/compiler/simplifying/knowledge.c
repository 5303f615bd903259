// What is known at a point: the values computed on the way there, and the outcomes of the tests passed.
#include "jvm/compiler/simplifying/simplifier.h"

enum { PROOF_DEPTH = 5 };

static Expression expression_of(const Node *node) {
    return (Expression){node->kind,
                        node->type,
                        node->test,
                        node->number,
                        node->input_count > 0 ? node->inputs[0] : NULL,
                        node->input_count > 1 ? node->inputs[1] : NULL};
}

// The outcomes of tests are filed as guards.
static Expression fact_of(Relation relation, const Node *left, const Node *right) {
    return (Expression){NODE_GUARD, TYPE_VOID, {relation, false}, 0, left, right};
}

static Knowledge **bucket_of(const Simplifier *simplifier, Expression key) {
    uint64_t hash = (uint64_t)key.number * 31 + key.kind + (key.left ? key.left->id : 0) * 1009ULL +
                    (key.right ? key.right->id : 0) * 65599ULL;
    return &simplifier->table[(hash * 0x9e3779b97f4a7c15 >> 32) & (simplifier->table_size - 1)];
}

static Node *look_up(const Simplifier *simplifier, Expression key) {
    for (const Knowledge *entry = *bucket_of(simplifier, key); entry; entry = entry->next) {
        const Expression *known = &entry->expression;
        if (known->left == key.left && known->right == key.right && known->kind == key.kind &&
            known->number == key.number && known->type == key.type &&
            known->test.relation == key.test.relation && known->test.is_negated == key.test.is_negated &&
            block_dominates(entry->block, simplifier->block))
            return entry->value;
    }
    return NULL;
}

static void insert(Simplifier *simplifier, Expression key, Node *value) {
    Knowledge **bucket = bucket_of(simplifier, key);
    Knowledge *entry = SCRATCH(simplifier->graph, Knowledge, 1);
    *entry = (Knowledge){key, value, simplifier->block, *bucket};
    *bucket = entry;
}

Node *knowledge_find(const Simplifier *simplifier, const Node *node) {
    return look_up(simplifier, expression_of(node));
}

void knowledge_add(Simplifier *simplifier, const Node *node, Node *value) {
    insert(simplifier, expression_of(node), value);
}

static Truth recall(const Simplifier *simplifier, Relation relation, const Node *left, const Node *right) {
    const Node *outcome = look_up(simplifier, fact_of(relation, left, right));
    return outcome ? (Truth)outcome->number : IS_UNKNOWN;
}

static Node *zero(const Simplifier *simplifier, BasicType type) {
    return graph_constant(simplifier->graph, type, VALUE_VOID);
}

static void note(Simplifier *simplifier, Relation relation, const Node *left, const Node *right, bool holds) {
    insert(simplifier, fact_of(relation, left, right),
           graph_constant(simplifier->graph, TYPE_INT, value_int(holds)));
}

void knowledge_learn(Simplifier *simplifier, const Node *test, bool outcome) {
    Node *left = test->inputs[0];
    Node *right = test->inputs[1];
    bool holds = outcome != test->test.is_negated;
    note(simplifier, test->test.relation, left, right, holds);
    if (holds && test->test.relation == BELOW) // the right side is a length
        note(simplifier, LESS, left, zero(simplifier, TYPE_INT), false);
    if (holds && test->test.relation == EQUAL && node_is_constant(right) && left->kind == NODE_CLASS_OF)
        knowledge_add(simplifier, left, right);
}

bool knowledge_is_non_null(const Simplifier *simplifier, const Node *object) {
    return object->is_non_null ||
           recall(simplifier, EQUAL, object, zero(simplifier, TYPE_REFERENCE)) == IS_FALSE;
}

// Whether a branch on the way to `block` has found the value less than another, so that one more fits.
static bool is_below_maximum(const Node *value, const Block *block) {
    for (; block && block != value->block; block = block->dominator) {
        if (block->predecessors.count != 1)
            continue;
        const Block *before = block->predecessors.items[0];
        const Node *branch = block_last(before);
        if (branch->kind == NODE_BRANCH && branch->test.relation == LESS &&
            node_current(branch->inputs[0]) == value &&
            before->successors.items[branch->test.is_negated] == block)
            return true;
    }
    return false;
}

static uint32_t maximum_of_operation(const Node *value) {
    const Node *left = node_current(value->inputs[0]),
               *right = node_current(value->inputs[value->input_count - 1]);
    uint32_t constant = node_is_constant(right) ? (uint32_t)right->number : UINT32_MAX;
    switch (value->number) {
    case OP_int_to_char: return UINT16_MAX;
    case OP_and_int: return constant;
    case OP_add_int:
        return left->kind == NODE_BINARY && left->number == OP_add_int
                   ? UINT32_MAX
                   : (uint32_t)MIN((uint64_t)knowledge_maximum(left) + constant, UINT32_MAX);
    case OP_ushr_int: return node_is_constant(right) ? UINT32_MAX >> constant % 32 : UINT32_MAX;
    case OP_long_to_int: {
        const Node *distance =
            left->kind == NODE_BINARY && left->number == OP_ushr_long ? node_current(left->inputs[1]) : NULL;
        return distance && node_is_constant(distance) ? (uint32_t)(UINT64_MAX >> (distance->number & 63))
                                                      : UINT32_MAX;
    }
    default: return UINT32_MAX;
    }
}

uint32_t knowledge_maximum(const Node *value) {
    switch (value->kind) {
    case NODE_CONSTANT: return (uint32_t)value->number;
    case NODE_TEST: return 1;
    case NODE_ARRAY_LENGTH:
    case NODE_IDENTITY_HASH: return INT32_MAX;
    case NODE_LOAD_FIELD ... NODE_LOAD_RAW: return value->memory_type == TYPE_CHAR ? UINT16_MAX : UINT32_MAX;
    case NODE_UNARY:
    case NODE_BINARY: return maximum_of_operation(value);
    default: return UINT32_MAX;
    }
}

// `assumed` is a phi for which the proof is by induction.
static bool is_never_negative(const Node *value, const Node *assumed, unsigned depth) {
    if (value == assumed || knowledge_maximum(value) <= INT32_MAX)
        return true;
    if (depth == 0)
        return false;
    if (value->kind == NODE_PHI) {
        bool holds = true;
        for (unsigned i = 0; holds && i < value->input_count; i++)
            holds = is_never_negative(node_current(value->inputs[i]), value, depth - 1);
        return holds;
    }
    if (value->kind != NODE_BINARY)
        return false;
    const Node *left = node_current(value->inputs[0]);
    const Node *right = node_current(value->inputs[1]);
    switch (value->number) {
    case OP_and_int:
        return is_never_negative(right, assumed, depth - 1) || is_never_negative(left, assumed, depth - 1);
    case OP_rem_int:
    case OP_shr_int: return is_never_negative(left, assumed, depth - 1);
    case OP_add_int:
        return node_is_constant(right) && right->number == 1 && is_never_negative(left, assumed, depth - 1) &&
               is_below_maximum(left, value->block);
    default: return false;
    }
}

bool knowledge_is_non_negative(const Simplifier *simplifier, const Node *value) {
    return value->type == TYPE_INT &&
           (recall(simplifier, LESS, value, zero(simplifier, TYPE_INT)) == IS_FALSE ||
            is_never_negative(value, NULL, PROOF_DEPTH));
}

static bool compare_constants(Relation relation, int64_t left, int64_t right) {
    return relation == EQUAL  ? left == right
           : relation == LESS ? left < right
                              : (uint64_t)left < (uint64_t)right;
}

static Truth decide_relation(const Simplifier *simplifier, Relation relation, const Node *left,
                             const Node *right) {
    Truth known = recall(simplifier, relation, left, right);
    if (known != IS_UNKNOWN || type_is_floating(left->type))
        return known;
    if (node_is_constant(left) && node_is_constant(right))
        return (Truth)compare_constants(relation, constant_number(left), constant_number(right));
    if (left == right)
        return (Truth)(relation == EQUAL);
    if (relation != EQUAL && left->type == TYPE_INT && node_is_constant(right) &&
        knowledge_maximum(left) < constant_number(right))
        return IS_TRUE;
    bool is_against_zero = node_is_constant(right) && right->number == 0;
    if (is_against_zero &&
        (relation == EQUAL ? left->is_non_null : knowledge_is_non_negative(simplifier, left)))
        return IS_FALSE;
    if (relation == BELOW && recall(simplifier, LESS, left, right) == IS_TRUE &&
        knowledge_is_non_negative(simplifier, left))
        return IS_TRUE;
    return IS_UNKNOWN;
}

void test_normalize(Node *test) {
    Node **inputs = test->inputs;
    if (test->test.relation != EQUAL)
        return;
    if (!node_is_constant(inputs[1]) && (node_is_constant(inputs[0]) || inputs[0]->id > inputs[1]->id)) {
        Node *first = inputs[0];
        inputs[0] = inputs[1];
        inputs[1] = first;
    }
    const Node *inner = inputs[0];
    if (inner->kind == NODE_TEST && node_is_constant(inputs[1]) && inputs[1]->number == 0) {
        test->test = (Test){inner->test.relation, inner->test.is_negated == test->test.is_negated};
        inputs[0] = inner->inputs[0];
        inputs[1] = inner->inputs[1];
    }
}

Truth knowledge_decide(Simplifier *simplifier, Node *test) {
    test_normalize(test);
    fold_divisibility_test(simplifier, test);
    Truth truth = decide_relation(simplifier, test->test.relation, test->inputs[0], test->inputs[1]);
    return truth == IS_UNKNOWN ? truth : (Truth)((truth == IS_TRUE) != test->test.is_negated);
}
