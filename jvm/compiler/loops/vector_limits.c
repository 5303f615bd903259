// What is computed in front of a VECTOR_LOOP: where its accesses start, and how far it may go.
#include "jvm/compiler/loops/vectorizer.h"
#include "jvm/heap/object.h"
#include "jvm/interpreter/arithmetic.h"

enum { LARGEST_OFFSET = 1 << 20 };

// A node for the block before the loop. Nothing will simplify it, so equal ones are shared here.
static Node *prepare(Vectorizer *vectorizer, NodeKind kind, BasicType type, int64_t number, Node *left,
                     Node *right) {
    for (uint32_t i = 0; i < vectorizer->preparation.count; i++) {
        Node *old = vectorizer->preparation.items[i];
        if (old->kind == kind && old->number == number && old->inputs[0] == left &&
            (!right || old->inputs[1] == right))
            return old;
    }
    Node *node = node_new(vectorizer->graph, kind, type, right ? 2 : 1, (Node *[]){left, right});
    node->number = number;
    return *APPEND(vectorizer->graph, vectorizer->preparation) = node;
}

static Node *long_constant(const Vectorizer *vectorizer, int64_t number) {
    return graph_constant(vectorizer->graph, TYPE_LONG, value_long(number));
}

static Node *compute(Vectorizer *vectorizer, Operation operation, Node *left, Node *right) {
    Value result;
    if (node_is_constant(right) && right->number == 0)
        return left; // it is only ever added, subtracted or a distance
    if (node_is_constant(left) && node_is_constant(right) &&
        arithmetic_evaluate(operation, value_long(left->number), value_long(right->number), &result))
        return graph_constant(vectorizer->graph, left->type, result);
    return prepare(vectorizer, NODE_BINARY, left->type, operation, left, right);
}

// `value` may be NULL, for zero.
static Node *widen(Vectorizer *vectorizer, Node *value) {
    return !value || node_is_constant(value)
               ? long_constant(vectorizer, value ? constant_number(value) : 0)
               : prepare(vectorizer, NODE_UNARY, TYPE_LONG, OP_int_to_long, value, NULL);
}

static Node *choose(Vectorizer *vectorizer, Relation relation, Node *left, Node *right, Node *chosen,
                    Node *other) {
    if (relation == LESS && node_is_constant(left) && node_is_constant(right))
        return left->number < right->number ? chosen : other;
    Node *node =
        node_new(vectorizer->graph, NODE_SELECT, TYPE_LONG, 4, (Node *[]){left, right, chosen, other});
    node->test.relation = relation;
    return *APPEND(vectorizer->graph, vectorizer->preparation) = node;
}

static Offset add_to_offset(Vectorizer *vectorizer, Offset offset, Operation operation, Node *amount) {
    if (!offset.exists)
        return offset;
    int64_t constant = node_is_constant(amount)
                           ? offset.constant + (operation == OP_add_int ? 1 : -1) * constant_number(amount)
                           : INT64_MAX;
    if (constant > -LARGEST_OFFSET && constant < LARGEST_OFFSET)
        offset.constant = constant;
    else if (!offset.variable && operation == OP_add_int)
        offset.variable = amount;
    else
        offset.variable =
            compute(vectorizer, operation,
                    offset.variable ?: graph_constant(vectorizer->graph, TYPE_INT, VALUE_VOID), amount);
    return offset;
}

Node *vector_lead_of(Vectorizer *vectorizer, const Node *phi) {
    return compute(vectorizer, OP_sub_int, start_of(vectorizer, phi),
                   start_of(vectorizer, vectorizer->counter));
}

Offset vector_offset_of(Vectorizer *vectorizer, Node *value) {
    if (value == vectorizer->counter)
        return (Offset){.exists = true};
    if (value->kind == NODE_PHI && value->block == vectorizer->header && counts_up(vectorizer, value))
        return (Offset){true, vector_lead_of(vectorizer, value), 0};
    if (value->kind != NODE_BINARY || (value->number != OP_add_int && value->number != OP_sub_int) ||
        is_invariant(vectorizer, value))
        return (Offset){0};
    Node *left = value->inputs[0], *right = value->inputs[1];
    if (is_invariant(vectorizer, right))
        return add_to_offset(vectorizer, vector_offset_of(vectorizer, left), (Operation)value->number, right);
    if (is_invariant(vectorizer, left) && value->number == OP_add_int)
        return add_to_offset(vectorizer, vector_offset_of(vectorizer, right), OP_add_int, left);
    return (Offset){0};
}

Node *vector_add_offset(Vectorizer *vectorizer, Node *count, Node *phi) {
    return compute(vectorizer, OP_add_int, count, vector_lead_of(vectorizer, phi));
}

// No safepoint comes between here and the end of the VECTOR_LOOP, so the array stays where it is.
Node *vector_stream(Vectorizer *vectorizer, Node *array, Node *variable, unsigned size) {
    Node *address =
        compute(vectorizer, OP_shl_long, prepare(vectorizer, NODE_REINTERPRET, TYPE_LONG, 0, array, NULL),
                long_constant(vectorizer, REF_SHIFT));
    Node *offset = compute(vectorizer, OP_shl_long, widen(vectorizer, variable),
                           long_constant(vectorizer, __builtin_ctz(size)));
    return compute(vectorizer, OP_add_long, address, offset);
}

// Among the bounds whose offsets have the same variable, whether this is the first with the least constant;
// or, among those that have the same end too, the first with the greatest.
static bool is_tightest(const Vectorizer *vectorizer, const Bound *bound, bool at_end) {
    for (const Bound *other = vectorizer->bounds.items;
         other < vectorizer->bounds.items + vectorizer->bounds.count; other++) {
        bool is_alike = other->offset.variable == bound->offset.variable &&
                        (!at_end || (other->end == bound->end && other->includes_end == bound->includes_end));
        int64_t excess = (other->offset.constant - bound->offset.constant) * (at_end ? 1 : -1);
        if (is_alike && (excess > 0 || (excess == 0 && other < bound)))
            return false;
    }
    return true;
}

static Node *limit_by_end(Vectorizer *vectorizer, Node *limit, const Bound *bound, Node *offset) {
    Node *end = compute(vectorizer, OP_add_long, widen(vectorizer, bound->end),
                        long_constant(vectorizer, bound->includes_end));
    end = compute(vectorizer, OP_sub_long, end, offset);
    bool is_int = offset == long_constant(vectorizer, 0) && !bound->includes_end;
    return is_int && limit == long_constant(vectorizer, INT32_MAX)
               ? end
               : choose(vectorizer, LESS, end, limit, end, limit);
}

// In longs nothing overflows. An index that starts out negative leaves all rounds to the ordinary loop, and
// so does a negative counter, which the VECTOR_LOOP takes for a huge one.
static Node *limit_by_bounds(Vectorizer *vectorizer) {
    Node *start = widen(vectorizer, start_of(vectorizer, vectorizer->counter));
    Node *zero = long_constant(vectorizer, 0), *limit = long_constant(vectorizer, INT32_MAX);
    for (const Bound *bound = vectorizer->bounds.items;
         bound < vectorizer->bounds.items + vectorizer->bounds.count; bound++) {
        Node *offset = compute(vectorizer, OP_add_long, widen(vectorizer, bound->offset.variable),
                               long_constant(vectorizer, bound->offset.constant));
        if (bound->end && is_tightest(vectorizer, bound, true))
            limit = limit_by_end(vectorizer, limit, bound, offset);
        if ((!node_is_constant(offset) || offset->number < 0) && is_tightest(vectorizer, bound, false))
            limit =
                choose(vectorizer, LESS, compute(vectorizer, OP_add_long, start, offset), zero, zero, limit);
    }
    return limit;
}

static unsigned size_of(const Access *access) {
    return type_size(access->node->memory_type);
}

// A vector does `earlier` for several rounds before it does `later` for the first. That is wrong if `later`
// lies a little ahead, so that `earlier` would have met its work. Returns NULL if it always does.
static Node *limit_by_overlap(Vectorizer *vectorizer, Node *limit, const Access *earlier,
                              const Access *later) {
    Node *first = earlier->node->inputs[0], *second = later->node->inputs[0],
         *zero = long_constant(vectorizer, 0);
    int64_t size = size_of(earlier), reach = size * vector_lane_count(vectorizer->program);
    if (size != size_of(later)) // only the bytes of a string are seen as chars too
        return size + size_of(later) == 3 ? choose(vectorizer, EQUAL, first, second, zero, limit) : limit;
    int64_t lead = (later->offset.constant - earlier->offset.constant) * size;
    if (earlier->offset.variable == later->offset.variable) {
        if (lead <= 0 || lead >= reach)
            return limit;
        return first == second ? NULL : choose(vectorizer, EQUAL, first, second, zero, limit);
    }
    Node *gap =
        compute(vectorizer, OP_add_long, compute(vectorizer, OP_sub_long, later->stream, earlier->stream),
                long_constant(vectorizer, lead - 1));
    return choose(vectorizer, BELOW, gap, long_constant(vectorizer, reach - 1), zero, limit);
}

bool vector_find_limit(Vectorizer *vectorizer) {
    Node *limit = limit_by_bounds(vectorizer);
    for (const Access *later = vectorizer->accesses.items;
         later < vectorizer->accesses.items + vectorizer->accesses.count; later++)
        for (const Access *earlier = vectorizer->accesses.items; limit && earlier < later; earlier++)
            if (earlier->node->kind == NODE_STORE_ELEMENT || later->node->kind == NODE_STORE_ELEMENT)
                limit = limit_by_overlap(vectorizer, limit, earlier, later);
    vectorizer->inputs.items[VECTOR_LIMIT] = limit;
    return limit;
}
