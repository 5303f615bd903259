// Checks an index that follows a loop's counter only for its first and its last value, in front of the loop.
#include "jvm/compiler/loops/loops.h"

enum {
    WORTHWHILE_ROUNDS = 8,
    LARGEST_OFFSET = 1 << 16,
    LONGEST_SUM = 12,
    SAFE_MAGNITUDE = 1 << 30, // a counter that starts and ends within it cannot overflow
};

// counter + invariant + offset
typedef struct {
    Node *counter; // a phi of the header, or NULL if the value has no such form
    Node *invariant;
    bool is_subtracted; // the invariant
    int64_t offset;
    int64_t stride; // the constant that is added to the counter itself
} Linear;

// The counter has got no further than limit + offset.
typedef struct {
    Node *limit;
    int64_t offset;
    bool is_worthwhile; // the loop mostly goes on there
} Bound;

static bool is_sum(const Node *value) {
    return value->kind == NODE_BINARY && (value->number == OP_add_int || value->number == OP_sub_int);
}

static Linear linear_form(const Loop *loop, Node *value) {
    Linear form = {0};
    for (unsigned i = 0; i < LONGEST_SUM && is_sum(value); i++) {
        bool is_subtracted = value->number == OP_sub_int;
        unsigned side = is_subtracted || loop_is_invariant(loop->header, value->inputs[1]);
        Node *term = value->inputs[side];
        if (!loop_is_invariant(loop->header, term) || (form.invariant && !node_is_constant(term)))
            return (Linear){0};
        form.stride = node_is_constant(term) ? constant_number(term) * (is_subtracted ? -1 : 1) : 0;
        form.offset += form.stride;
        if (!node_is_constant(term))
            form = (Linear){.invariant = term, .is_subtracted = is_subtracted, .offset = form.offset};
        value = value->inputs[!side];
    }
    bool is_counter = value->kind == NODE_PHI && value->block == loop->header && value->type == TYPE_INT;
    form.counter = is_counter && __builtin_llabs(form.offset) < LARGEST_OFFSET ? value : NULL;
    return form;
}

// Zero unless every round moves the counter the same way.
static int64_t stride_of(const Loop *loop, const Node *counter) {
    int64_t stride = 0;
    FOR_EACH (predecessor, loop->header->predecessors) {
        if (!is_back_edge(predecessor, loop->header))
            continue;
        Linear next = linear_form(loop, phi_input_from(counter, predecessor));
        if (next.counter != counter || next.invariant || next.offset * next.stride <= 0 ||
            next.offset * stride < 0)
            return 0;
        stride = next.stride;
    }
    return stride;
}

// What it says about the counter that the branch has led to `arm`.
static Bound bound_at_arm(const Loop *loop, const Block *arm, const Node *counter, bool is_rising) {
    const Block *before = arm->predecessors.items[0];
    const Node *branch = block_last(before);
    bool is_taken = before->successors.items[0] == arm, is_less = is_taken != branch->test.is_negated;
    unsigned side = is_less != is_rising;
    Linear tested = linear_form(loop, branch->inputs[side]);
    if (branch->test.relation != LESS || tested.counter != counter || tested.invariant ||
        !loop_is_invariant(loop->header, branch->inputs[!side]))
        return (Bound){0};
    return (Bound){branch->inputs[!side], -tested.offset - (is_rising ? is_less : -is_less),
                   arm->count >= before->successors.items[is_taken]->count * WORTHWHILE_ROUNDS};
}

static bool is_arm(const Block *block) {
    return block->predecessors.count == 1 && block_last(block->dominator)->kind == NODE_BRANCH;
}

// The latest on the way to the block. With `is_wary`, none if another kind of test on the counter comes after
// it, since that is likely to be what keeps an index in range.
static Bound bound_at(const Loop *loop, const Block *block, const Node *counter, bool is_rising,
                      bool is_wary) {
    for (; block != loop->header; block = block->dominator) {
        if (!is_arm(block))
            continue;
        Bound bound = bound_at_arm(loop, block, counter, is_rising);
        Node *const *tested = block_last(block->dominator)->inputs;
        if (bound.limit || (is_wary && (linear_form(loop, tested[0]).counter == counter ||
                                        linear_form(loop, tested[1]).counter == counter)))
            return bound;
    }
    return (Bound){0};
}

static Node *wide_sum(const Loop *loop, Node *value, int64_t offset) {
    Node *wide = loop_compute(loop, NODE_UNARY, TYPE_LONG, OP_int_to_long, value, NULL);
    return loop_compute(loop, NODE_BINARY, TYPE_LONG, OP_add_long, wide,
                        graph_constant(loop->graph, TYPE_LONG, value_long(offset)));
}

// Without overflow, when the counter is at `value` plus `offset`.
static Node *value_at(const Loop *loop, Linear form, Node *value, int64_t offset) {
    Node *sum = wide_sum(loop, value, offset + form.offset);
    return form.invariant
               ? loop_compute(loop, NODE_BINARY, TYPE_LONG, form.is_subtracted ? OP_sub_long : OP_add_long,
                              sum, wide_sum(loop, form.invariant, 0))
               : sum;
}

static void guess_moderate(const Loop *loop, Node *value) {
    Graph *graph = loop->graph;
    Node *raised = loop_compute(loop, NODE_BINARY, TYPE_INT, OP_add_int, value,
                                graph_constant(graph, TYPE_INT, value_int(SAFE_MAGNITUDE)));
    loop_guess(loop, (Test){LESS, true}, raised, graph_constant(graph, TYPE_INT, value_int(0)));
}

// Returns false, having added nothing, unless a bound holds at the end of every round.
static bool rule_out_overflow(const Loop *loop, const Node *counter, bool is_rising) {
    FOR_EACH (predecessor, loop->header->predecessors)
        if (is_back_edge(predecessor, loop->header) &&
            !bound_at(loop, predecessor, counter, is_rising, false).limit)
            return false;
    FOR_EACH (predecessor, loop->header->predecessors)
        guess_moderate(loop, is_back_edge(predecessor, loop->header)
                                 ? bound_at(loop, predecessor, counter, is_rising, false).limit
                                 : phi_input_from(counter, predecessor));
    return true;
}

static void guess_extremes(const Loop *loop, const Node *guard, Node *least, Node *greatest) {
    Node *other = wide_sum(loop, guard->inputs[1], 0);
    if (guard->test.relation == BELOW)
        loop_guess(loop, (Test){LESS, true}, least, graph_constant(loop->graph, TYPE_LONG, value_long(0)));
    loop_guess(loop, (Test){LESS, guard->test.is_negated}, guard->test.is_negated ? least : greatest, other);
}

// Besides an array's check, this takes the two comparisons that the class library makes in its place.
static bool is_range_check(const Loop *loop, const Node *node) {
    return node->kind == NODE_GUARD && node->inputs[0]->type == TYPE_INT &&
           loop_is_invariant(loop->header, node->inputs[1]) &&
           (node->test.relation == LESS || (node->test.relation == BELOW && !node->test.is_negated));
}

static bool predicate(const Loop *loop, const Node *guard) {
    Linear index = linear_form(loop, guard->inputs[0]);
    int64_t stride = index.counter ? stride_of(loop, index.counter) : 0;
    if (!stride || (index.invariant && guard->test.relation != BELOW))
        return false;
    Bound bound = bound_at(loop, guard->block, index.counter, stride > 0, true);
    // A counter with longer strides may stop short of its limit, and the program may rely on that.
    bool looks_ahead = __builtin_llabs(stride) > 1 && (index.offset + bound.offset) * stride >= 0;
    if (!bound.is_worthwhile || looks_ahead || !rule_out_overflow(loop, index.counter, stride > 0))
        return false;
    Node *first = value_at(loop, index, phi_input_from(index.counter, loop->entry->block), 0);
    Node *last = value_at(loop, index, bound.limit, bound.offset);
    guess_extremes(loop, guard, stride > 0 ? first : last, stride > 0 ? last : first);
    return true;
}

bool predicate_range_checks(const Loop *loop) {
    bool has_changed = false;
    FOR_EACH_IN_LOOP (block, loop->graph, loop->header) {
        uint32_t kept = 0;
        FOR_EACH (node, block->nodes)
            if (block->loop != loop->header || block->is_cold || !is_range_check(loop, node) ||
                !predicate(loop, node))
                block->nodes.items[kept++] = node;
        has_changed |= kept != block->nodes.count;
        block->nodes.count = kept;
    }
    return has_changed;
}
