// Nodes for moves, arithmetic and branches.
#include "jvm/compiler/building/builder.h"
#include "jvm/interpreter/arithmetic.h"

#define CONSTANT_FORMS(X, type) \
    X(add, type)                \
    X(mul, type)                \
    X(div, type) X(rem, type) X(and, type) X(or, type) X(xor, type) X(shl, type) X(shr, type) X(ushr, type)

// OP_move if the operation has no constant operand.
static Operation general_form(Operation operation) {
    switch (operation) {
#define X(name, type) \
    case OP_##name##_##type##_constant: return OP_##name##_##type;
        CONSTANT_FORMS(X, int)
        CONSTANT_FORMS(X, long)
#undef X
    default: return OP_move;
    }
}

// A NaN fails every test, so the side that it is to fall on is the negation of one.
static Node *build_comparison(Builder *builder, Node *left, Node *right, int unordered) {
    const Test is_less = {LESS, false}, is_not_at_most = {LESS_EQUAL, true};
    Node *greater = unordered > 0 ? build_test(builder, is_not_at_most, left, right)
                                  : build_test(builder, is_less, right, left);
    Node *less = unordered < 0 ? build_test(builder, is_not_at_most, right, left)
                               : build_test(builder, is_less, left, right);
    return BUILD(builder, BINARY, TYPE_INT, OP_sub_int, greater, less);
}

static Node *build_known_root(Builder *builder) {
    const Instruction *load = &builder->source->instruction;
    Node *object = build_root(builder, load->root);
    if (!builder->graph->code->infos[builder->index].is_unresolved && instruction_root_class(load))
        object->root_load = load;
    return object;
}

static Node *build_value(Builder *builder) {
    const Instruction *instruction = &builder->source->instruction;
    Operation operation = builder->source->operation;
    BasicType type = builder->source->type;
    if (operation == OP_load_root)
        return build_known_root(builder); // its `b` is no slot
    Node *left = OPERAND(builder, b);
    switch (operation) {
    case OP_move: return left->type == type ? left : BUILD(builder, REINTERPRET, type, 0, left);
    case OP_constant: return graph_constant(builder->graph, type, instruction->wide);
    case OP_multiply_high: return BUILD(builder, MULTIPLY_HIGH, type, 0, left, OPERAND(builder, c));
    case OP_compare_long:
    case OP_compare_float:
    case OP_compare_double: return build_comparison(builder, left, OPERAND(builder, c), instruction->number);
    case OP_div_int:
    case OP_rem_int:
    case OP_div_long:
    case OP_rem_long: build_non_zero(builder, OPERAND(builder, c)); __attribute__((fallthrough));
#define X(name, type, ...) case OP_##name##_##type:
        OPERATORS(X)
#undef X
        return BUILD(builder, BINARY, type, operation, left, OPERAND(builder, c));
#define X(name, ...) case OP_##name:
        UNARY_OPERATORS(X)
#undef X
        return BUILD(builder, UNARY, type, operation, left);
    default:
        if (general_form(operation) == OP_move)
            return NULL;
        return BUILD(builder, BINARY, type, general_form(operation), left,
                     graph_constant(builder->graph, type, instruction->wide));
    }
}

bool build_arithmetic(Builder *builder) {
    Node *value = build_value(builder);
    return value && build_result(builder, value);
}

static void build_branch(Builder *builder, Relation relation, bool is_negated, Node *left, Node *right) {
    BUILD(builder, BRANCH, TYPE_VOID, 0, left, right)->test = (Test){relation, is_negated};
}

static void build_switch(Builder *builder) {
    const SwitchTable *table = builder->source->instruction.table;
    const BlockList *arms = &builder->block->successors;
    KeyedSuccessor *cases = SCRATCH(builder->graph, KeyedSuccessor, table->count + 1);
    for (uint32_t i = 0; i <= table->count; i++) {
        cases[i].match = table->arms[i].match;
        while (arms->items[cases[i].successor]->start != source_successor(builder->graph, builder->index, i))
            cases[i].successor++;
    }
    BUILD(builder, SWITCH, TYPE_VOID, table->count, OPERAND(builder, b))->cases = cases;
}

// The operations come in rows, as the translator's branch_on_slots describes.
static void build_branch_on_slots(Builder *builder, Operation first) {
    static const Test tests[] = {{EQUAL, false},      {EQUAL, true}, {LESS, false},
                                 {LESS_EQUAL, false}, {LESS, true},  {LESS_EQUAL, true}};
    Test test = tests[builder->source->operation - first];
    if (test.relation == LESS_EQUAL && !type_is_floating(OPERAND(builder, b)->type))
        build_branch(builder, LESS, true, OPERAND(builder, c), OPERAND(builder, b));
    else
        build_branch(builder, test.relation, test.is_negated, OPERAND(builder, b), OPERAND(builder, c));
}

void build_terminator(Builder *builder) {
    Operation operation = builder->source->operation;
    int32_t constant = builder->source->instruction.number;
    Node *value = OPERAND(builder, b);
    switch (operation) {
    case OP_if_eq ... OP_if_le: return build_branch_on_slots(builder, OP_if_eq);
    case OP_if_eq_long ... OP_if_le_long: return build_branch_on_slots(builder, OP_if_eq_long);
    case OP_if_eq_float ... OP_unless_le_float: return build_branch_on_slots(builder, OP_if_eq_float);
    case OP_if_eq_double ... OP_unless_le_double: return build_branch_on_slots(builder, OP_if_eq_double);
    case OP_if_eq_constant ... OP_if_ne_constant:
        return build_branch(builder, EQUAL, operation == OP_if_ne_constant, value,
                            graph_constant(builder->graph, value->type, value_int(constant)));
    case OP_if_lt_constant ... OP_if_ge_constant:
        return build_branch(builder, LESS, operation == OP_if_ge_constant, value,
                            build_number(builder, constant));
    case OP_unless_class: // a call follows either way, so null may as well deoptimise
        return build_branch(builder, EQUAL, true, build_class_of(builder, value),
                            graph_pointer(builder->graph, (void *)(uintptr_t)(uint32_t)constant));
    case OP_if_overridden:
        build_node(builder, NODE_IF_OVERRIDDEN, TYPE_VOID,
                   (intptr_t)instruction_method(&builder->source->instruction), 0, NULL);
        return;
    case OP_table_switch:
    case OP_lookup_switch: return build_switch(builder);
    case OP_return_value:
        build_node(builder, NODE_RETURN, TYPE_VOID, 0, builder->source->type != TYPE_VOID, &value);
        return;
    case OP_throw:
        build_non_zero(builder, value);
        if (builder->source->is_caught)
            return build_caught_throw(builder, value);
        build_throwing(builder, BUILD(builder, THROW, TYPE_VOID, 0, value));
        return;
    default: build_node(builder, NODE_JUMP, TYPE_VOID, 0, 0, NULL);
    }
}
