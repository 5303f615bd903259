// Finds the loops that can work on several elements at once.
//
// Such a loop counts up by one, and each of its indexes and tests is the counter plus something that the loop
// does not change. A VECTOR_LOOP goes in front of it, and does as many rounds as it can be sure of: none, if
// arrays overlap in a way that lanes would get wrong. The loop stays for the rest, and so for any exception.
#include "jvm/compiler/vectorizer.h"
#include "jvm/heap/object.h"
#include "jvm/interpreter/arithmetic.h"

enum { NODE_LIMIT = 120, LARGEST_OFFSET = 1 << 20 };
enum { EXITS_TO_TRUST = 16, FEWEST_ROUNDS = 6 }; // with fewer, the preparation costs more than lanes gain

typedef struct {
    const Node *node;
    Offset offset;
    Node *stream; // the address of the element at the offset's variable
} Access;

typedef struct {
    Offset offset;
    Node *end; // an int that the counter and the offset stay below; NULL if they just must not be negative
    bool includes_end;
} Bound;

typedef struct {
    Vectorizer vectorizer;
    VECTOR(Access) accesses;
    VECTOR(Bound) bounds;
    VECTOR(KnownLanes) reductions;
} Loop;

// A node for the block before the loop. Nothing will simplify it, so equal ones are shared here.
static Node *prepare(Vectorizer *vectorizer, NodeKind kind, BasicType type, int64_t number, Node *left,
                     Node *right) {
    FOR_EACH (node, vectorizer->preparation)
        if (node->kind == kind && node->number == number && node->inputs[0] == left &&
            node->inputs[node->input_count - 1] == (right ?: left))
            return node;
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

static Node *start_of(const Vectorizer *vectorizer, const Node *phi) {
    return phi->inputs[vectorizer->entry];
}

static bool counts_up(const Vectorizer *vectorizer, const Node *phi) {
    const Node *next = phi->inputs[!vectorizer->entry];
    return next->kind == NODE_BINARY && next->number == OP_add_int && next->inputs[0] == phi &&
           node_is_constant(next->inputs[1]) && next->inputs[1]->number == 1;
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

Offset offset_of(Vectorizer *vectorizer, Node *value) {
    if (value == vectorizer->counter)
        return (Offset){.exists = true};
    if (value->kind == NODE_PHI && value->block == vectorizer->header && counts_up(vectorizer, value))
        return (Offset){true,
                        compute(vectorizer, OP_sub_int, start_of(vectorizer, value),
                                start_of(vectorizer, vectorizer->counter)),
                        0};
    if (value->kind != NODE_BINARY || (value->number != OP_add_int && value->number != OP_sub_int) ||
        is_invariant(vectorizer, value))
        return (Offset){0};
    Node *left = value->inputs[0], *right = value->inputs[1];
    if (is_invariant(vectorizer, right))
        return add_to_offset(vectorizer, offset_of(vectorizer, left), (Operation)value->number, right);
    if (is_invariant(vectorizer, left) && value->number == OP_add_int)
        return add_to_offset(vectorizer, offset_of(vectorizer, right), OP_add_int, left);
    return (Offset){0};
}

static bool add_bound(Loop *loop, Node *index, Node *end, bool includes_end) {
    Offset offset = offset_of(&loop->vectorizer, index);
    *APPEND(loop->vectorizer.graph, loop->bounds) = (Bound){offset, end, includes_end};
    return offset.exists && (!end || is_invariant(&loop->vectorizer, end));
}

// For a test that has this outcome in each round that goes on.
static bool add_test(Loop *loop, const Node *test, bool outcome) {
    Node *left = test->inputs[0], *right = test->inputs[1];
    bool holds = outcome != test->test.is_negated,
         is_right_invariant = is_invariant(&loop->vectorizer, right);
    if (test->test.relation == EQUAL)
        return !holds && (is_right_invariant ? add_bound(loop, left, right, false)
                                             : add_bound(loop, right, left, false));
    if (holds)
        return add_bound(loop, left, right, false);
    if (test->test.relation == LESS && node_is_constant(right) && right->number == 0)
        return add_bound(loop, left, NULL, false);
    return test->test.relation == LESS && add_bound(loop, right, left, true);
}

static bool add_branch(Loop *loop, const Node *branch) {
    Block *const *arms = branch->block->successors.items;
    bool stays_if_true = loop_contains(loop->vectorizer.header, arms[0]);
    const Block *stay = arms[!stays_if_true], *exit = arms[stays_if_true];
    bool is_brief = exit->count >= EXITS_TO_TRUST && stay->count / FEWEST_ROUNDS < exit->count;
    return !loop_contains(loop->vectorizer.header, exit) && !is_brief &&
           add_test(loop, branch, stays_if_true);
}

static unsigned size_of(const Access *access) {
    return type_size(access->node->memory_type);
}

// No safepoint comes between here and the end of the VECTOR_LOOP, so the array stays where it is.
static Node *stream_of(Vectorizer *vectorizer, Node *array, Node *variable, unsigned size) {
    Node *address =
        compute(vectorizer, OP_shl_long, prepare(vectorizer, NODE_REINTERPRET, TYPE_LONG, 0, array, NULL),
                long_constant(vectorizer, REF_SHIFT));
    Node *offset = compute(vectorizer, OP_shl_long, widen(vectorizer, variable),
                           long_constant(vectorizer, __builtin_ctz(size)));
    return compute(vectorizer, OP_add_long, address, offset);
}

static bool add_access(Loop *loop, Node *node) {
    Vectorizer *vectorizer = &loop->vectorizer;
    Access access = {node, offset_of(vectorizer, node->inputs[1]), NULL};
    if (node->is_volatile || !is_invariant(vectorizer, node->inputs[0]) ||
        node_is_constant(node->inputs[0]) || !add_bound(loop, node->inputs[1], NULL, false))
        return false;
    unsigned size = size_of(&access);
    access.stream = stream_of(vectorizer, node->inputs[0], access.offset.variable, size);
    *APPEND(vectorizer->graph, loop->accesses) = access;
    VectorStep step = {LANES_LOAD, .type = stack_type(node->memory_type), .memory_type = node->memory_type,
                       .input = vector_input(vectorizer, access.stream),
                       .displacement =
                           (int32_t)((int64_t)array_base_offset(size) + access.offset.constant * size)};
    if (node->kind == NODE_STORE_ELEMENT) {
        step.operation = LANES_STORE;
        step.operands[0] = vector_lanes_of(vectorizer, node->inputs[2]);
    }
    vector_note_lanes(vectorizer, node, vector_add_step(vectorizer, step));
    return !step.operands[0] || !step.operands[0]->reduction;
}

static bool add_node(Loop *loop, Node *node) {
    switch (node->kind) {
    case NODE_GUARD: return add_test(loop, node, true);
    case NODE_BRANCH: return add_branch(loop, node);
    case NODE_LOAD_ELEMENT:
    case NODE_STORE_ELEMENT: return add_access(loop, node);
    case NODE_LOOP_POLL:
    case NODE_JUMP: return true;
    default: return !(node_traits(node) & HAS_EFFECT); // it becomes steps if something needs it
    }
}

// Each phi that does not count must turn out to be a reduction.
static bool add_phis(Loop *loop) {
    Vectorizer *vectorizer = &loop->vectorizer;
    FOR_EACH (phi, vectorizer->header->phis) {
        if (counts_up(vectorizer, phi)) {
            vectorizer->counter = vectorizer->counter ?: phi;
            continue;
        }
        VectorStep *step = vector_add_step(
            vectorizer,
            (VectorStep){LANES_REDUCTION, .type = phi->type, .number = (int32_t)loop->reductions.count,
                         .input = vector_input(vectorizer, start_of(vectorizer, phi))});
        step->reduction = step;
        vector_note_lanes(vectorizer, phi, step);
        *APPEND(vectorizer->graph, loop->reductions) = (KnownLanes){phi, step};
    }
    return vectorizer->counter && loop->reductions.count <= VECTOR_REDUCTION_LIMIT;
}

static bool close_reductions(Loop *loop) {
    FOR_EACH (reduction, loop->reductions) {
        const VectorStep *next =
            vector_lanes_of(&loop->vectorizer, reduction.value->inputs[!loop->vectorizer.entry]);
        ((VectorStep *)reduction.step)->next = next;
        if (next->reduction != reduction.step || !reduction.step->joined_by)
            return false;
    }
    return true;
}

// In longs nothing overflows. An index that starts out negative leaves all rounds to the ordinary loop.
static Node *limit_by_bounds(Loop *loop) {
    Vectorizer *vectorizer = &loop->vectorizer;
    Node *start = widen(vectorizer, start_of(vectorizer, vectorizer->counter)),
         *zero = long_constant(vectorizer, 0);
    Node *limit = long_constant(vectorizer, INT32_MAX);
    for (const Bound *bound = loop->bounds.items; bound < loop->bounds.items + loop->bounds.count; bound++) {
        bool is_new_end = bound->end, is_lowest = true;
        for (const Bound *other = loop->bounds.items; other < loop->bounds.items + loop->bounds.count;
             other++) {
            if (other->offset.variable != bound->offset.variable)
                continue;
            int64_t excess = other->offset.constant - bound->offset.constant;
            is_lowest &= excess > 0 || (excess == 0 && other >= bound);
            if (other->end == bound->end && other->includes_end == bound->includes_end)
                is_new_end &= excess < 0 || (excess == 0 && other >= bound);
        }
        Node *offset = compute(vectorizer, OP_add_long, widen(vectorizer, bound->offset.variable),
                               long_constant(vectorizer, bound->offset.constant));
        if (is_new_end) {
            Node *end = compute(vectorizer, OP_add_long, widen(vectorizer, bound->end),
                                long_constant(vectorizer, bound->includes_end));
            end = compute(vectorizer, OP_sub_long, end, offset);
            bool is_first_int = node_is_constant(limit) && limit->number == INT32_MAX && offset == zero &&
                                !bound->includes_end;
            limit = is_first_int ? end : choose(vectorizer, LESS, end, limit, end, limit);
        }
        if (is_lowest &&
            (!node_is_constant(offset) || offset->number < 0)) // a negative start counts as a huge one
            limit =
                choose(vectorizer, LESS, compute(vectorizer, OP_add_long, start, offset), zero, zero, limit);
    }
    return limit;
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

static bool find_limit(Loop *loop) {
    Node *limit = limit_by_bounds(loop);
    for (const Access *later = loop->accesses.items; later < loop->accesses.items + loop->accesses.count;
         later++)
        for (const Access *earlier = loop->accesses.items; limit && earlier < later; earlier++)
            if (earlier->node->kind == NODE_STORE_ELEMENT || later->node->kind == NODE_STORE_ELEMENT)
                limit = limit_by_overlap(&loop->vectorizer, limit, earlier, later);
    loop->vectorizer.inputs.items[VECTOR_LIMIT] = limit;
    return limit;
}

static bool is_supported(const VectorProgram *program) {
    uint64_t streams = 0;
    for (const VectorStep *step = program->steps; step < program->steps + program->step_count; step++) {
        if (!vector_step_is_supported(program, step))
            return false;
        streams |= (uint64_t)(step->operation == LANES_LOAD || step->operation == LANES_STORE) << step->input;
    }
    return streams && __builtin_popcountll(streams) <= VECTOR_STREAM_LIMIT;
}

static bool analyze(Loop *loop, NodeList body) {
    Vectorizer *vectorizer = &loop->vectorizer;
    for (unsigned i = 0; i <= VECTOR_LIMIT; i++)
        *APPEND(vectorizer->graph, vectorizer->inputs) = NULL;
    if (!add_phis(loop) || !add_bound(loop, vectorizer->counter, NULL, false))
        return false;
    vectorizer->inputs.items[VECTOR_START] = start_of(vectorizer, vectorizer->counter);
    FOR_EACH (node, body)
        if (vectorizer->is_refused || !add_node(loop, node))
            return false;
    if (!close_reductions(loop) || vectorizer->is_refused)
        return false;
    vector_assign_registers(vectorizer);
    return !vectorizer->is_refused && is_supported(vectorizer->program) && find_limit(loop);
}

static void add_vector_loop(Loop *loop) {
    Vectorizer *vectorizer = &loop->vectorizer;
    Graph *graph = vectorizer->graph;
    Node *end =
        node_new(graph, NODE_VECTOR_LOOP, TYPE_INT, vectorizer->inputs.count, vectorizer->inputs.items);
    end->program = vectorizer->program;
    *APPEND(graph, vectorizer->preparation) = end;
    FOR_EACH (reduction, loop->reductions) {
        Node *result = node_new(graph, NODE_VECTOR_RESULT, reduction.value->type, 0, NULL);
        result->number = reduction.step->number;
        reduction.value->inputs[vectorizer->entry] = *APPEND(graph, vectorizer->preparation) = result;
    }
    FOR_EACH (phi, vectorizer->header->phis)
        if (phi != vectorizer->counter && counts_up(vectorizer, phi))
            phi->inputs[vectorizer->entry] =
                compute(vectorizer, OP_add_int, end, offset_of(vectorizer, phi).variable);
    vectorizer->counter->inputs[vectorizer->entry] = end;
    Block *before = vectorizer->header->predecessors.items[vectorizer->entry];
    FOR_EACH (node, vectorizer->preparation)
        block_add_before_end(graph, before, node);
}

// Empty unless the loop is one path, and not too long.
static NodeList body_of(Graph *graph, const Block *header) {
    NodeList body = {0};
    FOR_EACH_IN_LOOP (block, graph, header) {
        if (block->loop != header || block->predecessors.count != 1U + (block == header) ||
            body.count + block->nodes.count > NODE_LIMIT)
            return (NodeList){0};
        FOR_EACH (node, block->nodes)
            *APPEND(graph, body) = node;
    }
    return body;
}

// Zero if there is no access, or one to a reference.
static unsigned widest_element(NodeList body) {
    unsigned size = 0;
    FOR_EACH (node, body) {
        if (node->kind != NODE_LOAD_ELEMENT && node->kind != NODE_STORE_ELEMENT)
            continue;
        if (node->memory_type == TYPE_REFERENCE)
            return 0;
        size = MAX(size, type_size(node->memory_type));
    }
    return size;
}

static bool try_loop(Graph *graph, Block *header, NodeList body, unsigned int_size) {
    Loop loop = {.vectorizer = {graph, header, .entry = is_back_edge(header->predecessors.items[0], header),
                                .program = SCRATCH(graph, VectorProgram, 1)}};
    loop.vectorizer.program->int_size = (uint8_t)int_size;
    if (!analyze(&loop, body))
        return false;
    add_vector_loop(&loop);
    return true;
}

// Narrow lanes are tried first, since a vector has more of them.
void vectorize(Graph *graph) {
    bool has_changed = false;
    FOR_EACH (block, graph->blocks) {
        NodeList body = block_is_loop_header(block) ? body_of(graph, block) : (NodeList){0};
        unsigned size = widest_element(body);
        has_changed |= size && ((size < sizeof(int32_t) && try_loop(graph, block, body, size)) ||
                                try_loop(graph, block, body, sizeof(int32_t)));
    }
    if (has_changed)
        remove_dead_nodes(graph);
}

static bool is_primitive_access(Operation operation) {
    return (operation >= OP_load_byte && operation <= OP_store_long && operation != OP_load_ref) ||
           (operation >= OP_load_char && operation <= OP_store_short);
}

// It needs one way out, and elements that are accessed in every round. Other branches may become choices.
bool loop_may_be_vectorized(const Graph *graph, const Block *header) {
    const Block *last = header;
    FOR_EACH (predecessor, header->predecessors)
        last = predecessor->index > last->index ? predecessor : last;
    unsigned accesses = 0, exits = 0;
    FOR_EACH_IN_LOOP (block, graph, header) {
        if (block->is_unexpected)
            continue;
        FOR_EACH (successor, block->successors)
            exits += !loop_contains(header, successor) && (block == header || !successor->is_unexpected);
        for (uint32_t i = block->start; i < block->end; i++) {
            if (!is_primitive_access(graph->source[i].operation))
                continue;
            if (!block_dominates(block, last))
                return false;
            accesses++;
        }
    }
    return accesses && exits <= 1;
}
