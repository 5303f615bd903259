// Finds the loops that can work on several elements at once.
//
// Such a loop counts up by one, and each of its indexes and tests is the counter plus something that the loop
// does not change. A VECTOR_LOOP goes in front of it, and does as many rounds as it can be sure of: none, if
// arrays overlap in a way that lanes would get wrong. The loop stays for the rest, and so for any exception.
#include "jvm/compiler/loops/vectorizer.h"
#include "jvm/heap/object.h"

enum { NODE_LIMIT = 120 };
enum { EXITS_TO_TRUST = 16, FEWEST_ROUNDS = 6 }; // with fewer, the preparation costs more than lanes gain

static bool add_bound(Vectorizer *vectorizer, Node *index, Node *end, bool includes_end) {
    Offset offset = vector_offset_of(vectorizer, index);
    *APPEND(vectorizer->graph, vectorizer->bounds) = (Bound){offset, end, includes_end};
    return offset.exists && (!end || is_invariant(vectorizer, end));
}

// For a test that has this outcome in each round that goes on.
static bool add_test(Vectorizer *vectorizer, const Node *test, bool outcome) {
    Node *left = test->inputs[0], *right = test->inputs[1];
    bool holds = outcome != test->test.is_negated, is_right_invariant = is_invariant(vectorizer, right);
    if (test->test.relation == EQUAL)
        return !holds && (is_right_invariant ? add_bound(vectorizer, left, right, false)
                                             : add_bound(vectorizer, right, left, false));
    if (holds)
        return add_bound(vectorizer, left, right, false);
    if (test->test.relation == LESS && node_is_constant(right) && right->number == 0)
        return add_bound(vectorizer, left, NULL, false);
    return test->test.relation == LESS && add_bound(vectorizer, right, left, true);
}

static bool add_branch(Vectorizer *vectorizer, const Node *branch) {
    Block *const *arms = branch->block->successors.items;
    bool stays_if_true = loop_contains(vectorizer->header, arms[0]);
    const Block *stay = arms[!stays_if_true], *exit = arms[stays_if_true];
    bool is_brief = exit->count >= EXITS_TO_TRUST && stay->count / FEWEST_ROUNDS < exit->count;
    return !loop_contains(vectorizer->header, exit) && !is_brief &&
           add_test(vectorizer, branch, stays_if_true);
}

static bool add_access(Vectorizer *vectorizer, Node *node) {
    Access access = {node, vector_offset_of(vectorizer, node->inputs[1]), NULL};
    if (node->is_volatile || !is_invariant(vectorizer, node->inputs[0]) ||
        node_is_constant(node->inputs[0]) || !add_bound(vectorizer, node->inputs[1], NULL, false))
        return false;
    unsigned size = type_size(node->memory_type);
    access.stream = vector_stream(vectorizer, node->inputs[0], access.offset.variable, size);
    *APPEND(vectorizer->graph, vectorizer->accesses) = access;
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

static bool add_node(Vectorizer *vectorizer, Node *node) {
    switch (node->kind) {
    case NODE_GUARD: return add_test(vectorizer, node, true);
    case NODE_BRANCH: return add_branch(vectorizer, node);
    case NODE_LOAD_ELEMENT:
    case NODE_STORE_ELEMENT: return add_access(vectorizer, node);
    case NODE_LOOP_POLL:
    case NODE_JUMP: return true;
    default: return !(node_traits(node) & HAS_EFFECT); // it becomes steps if something needs it
    }
}

// Each phi that does not count must turn out to be a reduction.
static bool add_phis(Vectorizer *vectorizer) {
    FOR_EACH (phi, vectorizer->header->phis) {
        if (counts_up(vectorizer, phi)) {
            vectorizer->counter = vectorizer->counter ?: phi;
            continue;
        }
        VectorStep *step = vector_add_step(
            vectorizer,
            (VectorStep){LANES_REDUCTION, .type = phi->type, .number = (int32_t)vectorizer->reductions.count,
                         .input = vector_input(vectorizer, start_of(vectorizer, phi))});
        step->reduction = step;
        vector_note_lanes(vectorizer, phi, step);
        *APPEND(vectorizer->graph, vectorizer->reductions) = (KnownLanes){phi, step};
    }
    return vectorizer->counter && vectorizer->reductions.count <= VECTOR_REDUCTION_LIMIT;
}

static bool close_reductions(Vectorizer *vectorizer) {
    FOR_EACH (reduction, vectorizer->reductions) {
        const VectorStep *next = vector_lanes_of(vectorizer, reduction.value->inputs[!vectorizer->entry]);
        ((VectorStep *)reduction.step)->next = next;
        if (next->reduction != reduction.step || !reduction.step->joined_by)
            return false;
    }
    return true;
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

static bool analyze(Vectorizer *vectorizer, NodeList body) {
    for (unsigned i = 0; i <= VECTOR_LIMIT; i++)
        *APPEND(vectorizer->graph, vectorizer->inputs) = NULL;
    if (!add_phis(vectorizer) || !add_bound(vectorizer, vectorizer->counter, NULL, false))
        return false;
    vectorizer->inputs.items[VECTOR_START] = start_of(vectorizer, vectorizer->counter);
    FOR_EACH (node, body)
        if (vectorizer->is_refused || !add_node(vectorizer, node))
            return false;
    if (!close_reductions(vectorizer) || vectorizer->is_refused)
        return false;
    vector_assign_registers(vectorizer);
    return !vectorizer->is_refused && is_supported(vectorizer->program) && vector_find_limit(vectorizer);
}

static void add_vector_loop(Vectorizer *vectorizer) {
    Graph *graph = vectorizer->graph;
    Node *end =
        node_new(graph, NODE_VECTOR_LOOP, TYPE_INT, vectorizer->inputs.count, vectorizer->inputs.items);
    end->program = vectorizer->program;
    *APPEND(graph, vectorizer->preparation) = end;
    FOR_EACH (reduction, vectorizer->reductions) {
        Node *result = node_new(graph, NODE_VECTOR_RESULT, reduction.value->type, 0, NULL);
        result->number = reduction.step->number;
        reduction.value->inputs[vectorizer->entry] = *APPEND(graph, vectorizer->preparation) = result;
    }
    FOR_EACH (phi, vectorizer->header->phis)
        if (phi != vectorizer->counter && counts_up(vectorizer, phi))
            phi->inputs[vectorizer->entry] = vector_add_offset(vectorizer, end, phi);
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
    Vectorizer vectorizer = {graph, header, .entry = is_back_edge(header->predecessors.items[0], header),
                             .program = SCRATCH(graph, VectorProgram, 1)};
    vectorizer.program->int_size = (uint8_t)int_size;
    if (!analyze(&vectorizer, body))
        return false;
    add_vector_loop(&vectorizer);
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
