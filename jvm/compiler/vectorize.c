// Finds the loops that can work on several elements at once.
//
// Such a loop counts up by one, touches arrays of one element size only at its counter, and has no branch
// but its test. All its rounds are then independent, however the arrays alias, except for one running sum.
// A VECTOR_LOOP goes in front of it, and does as many rounds as it can be sure of. The loop stays for the
// rest, and so for any exception.
#include "jvm/compiler/vectorize.h"

typedef struct {
    Graph *graph;
    Block *header;
    unsigned entry; // the index of the predecessor that enters the loop
    Node *counter, *next_counter, *sum, *next_sum;
    NodeList inputs; // of the VECTOR_LOOP
    NodeList step_nodes;
    VectorProgram *program;
} Analysis;

static bool is_invariant(const Analysis *analysis, const Node *value) {
    return node_is_constant(value) || !loop_contains(analysis->header, value->block);
}

static uint8_t input_for(Analysis *analysis, Node *value) {
    for (uint32_t i = VECTOR_FIRST_OTHER_INPUT; i < analysis->inputs.count; i++)
        if (analysis->inputs.items[i] == value)
            return (uint8_t)i;
    *APPEND(analysis->graph, analysis->inputs) = value;
    return (uint8_t)(analysis->inputs.count - 1);
}

// Returns the step's number, or VECTOR_STEP_LIMIT if there are too many.
static uint8_t add_step(Analysis *analysis, Node *node, VectorStep step) {
    VectorProgram *program = analysis->program;
    if (program->step_count == VECTOR_STEP_LIMIT)
        return VECTOR_STEP_LIMIT;
    *APPEND(analysis->graph, analysis->step_nodes) = node;
    program->steps[program->step_count] = step;
    return program->step_count++;
}

// The step that yields the value's lanes, or VECTOR_STEP_LIMIT.
static uint8_t lanes_of(Analysis *analysis, Node *value) {
    for (uint32_t i = 0; i < analysis->step_nodes.count; i++)
        if (analysis->step_nodes.items[i] == value)
            return (uint8_t)i;
    return is_invariant(analysis, value)
               ? add_step(analysis, value, (VectorStep){VECTOR_BROADCAST, .left = input_for(analysis, value)})
               : VECTOR_STEP_LIMIT;
}

static bool add_access(Analysis *analysis, Node *node) {
    VectorProgram *program = analysis->program;
    unsigned size = type_size(node->memory_type);
    if (node->memory_type == TYPE_REFERENCE || !is_invariant(analysis, node->inputs[0]) ||
        node->inputs[1] != analysis->counter || (program->element_size && program->element_size != size))
        return false;
    program->element_size = (uint8_t)size;
    bool is_store = node->kind == NODE_STORE_ELEMENT;
    uint8_t value = is_store ? lanes_of(analysis, node->inputs[2]) : 0;
    VectorStep step = {is_store ? VECTOR_STORE : VECTOR_LOAD, .left = input_for(analysis, node->inputs[0]),
                       .right = value};
    return value < VECTOR_STEP_LIMIT && add_step(analysis, node, step) < VECTOR_STEP_LIMIT;
}

static bool add_arithmetic(Analysis *analysis, Node *node) {
    Node *right = node->inputs[node->input_count - 1];
    bool is_sum = node == analysis->next_sum;
    Node *left = is_sum && node->inputs[0] == analysis->sum ? right : node->inputs[0];
    VectorStep step = {is_sum ? VECTOR_ACCUMULATE : VECTOR_COMPUTE, (Operation)node->number, node->type,
                       .left = lanes_of(analysis, left)};
    if (operation_is_shift(step.operation) && !node_is_constant(right))
        return false;
    step.distance =
        operation_is_shift(step.operation) ? (uint8_t)(right->number & (type_size(node->type) * 8 - 1)) : 0;
    step.right = is_sum || operation_is_shift(step.operation) ? step.left : lanes_of(analysis, right);
    return step.left < VECTOR_STEP_LIMIT && step.right < VECTOR_STEP_LIMIT &&
           add_step(analysis, node, step) < VECTOR_STEP_LIMIT;
}

static bool add_bound(Analysis *analysis, const Node *test, Relation relation) {
    if (test->test.relation != relation || test->inputs[0] != analysis->counter ||
        !is_invariant(analysis, test->inputs[1]))
        return false;
    uint8_t input = input_for(analysis, test->inputs[1]);
    analysis->program->bounds |= input < 32 ? 1U << input : 0;
    return input < 32;
}

static bool add_node(Analysis *analysis, Node *node) {
    switch (node->kind) {
    case NODE_LOOP_POLL:
    case NODE_JUMP: return true;
    case NODE_GUARD: return !node->test.is_negated && add_bound(analysis, node, BELOW);
    case NODE_BRANCH:
        return loop_contains(analysis->header, node->block->successors.items[node->test.is_negated]) &&
               add_bound(analysis, node, LESS) &&
               !loop_contains(analysis->header, node->block->successors.items[!node->test.is_negated]);
    case NODE_LOAD_ELEMENT:
    case NODE_STORE_ELEMENT: return add_access(analysis, node);
    case NODE_UNARY:
    case NODE_BINARY: return node == analysis->next_counter || add_arithmetic(analysis, node);
    default: return false;
    }
}

static bool classify_phi(Analysis *analysis, Node *phi) {
    Node *next = phi->inputs[!analysis->entry];
    if (next->kind != NODE_BINARY || (next->number != OP_add_int && next->number != OP_add_long) ||
        (next->inputs[0] == phi) == (next->inputs[1] == phi))
        return false;
    if (next->number == OP_add_int && node_is_constant(next->inputs[1]) && next->inputs[1]->number == 1 &&
        !analysis->counter) {
        analysis->counter = phi;
        analysis->next_counter = next;
        return true;
    }
    bool is_first = !analysis->sum;
    analysis->sum = phi;
    analysis->next_sum = next;
    return is_first;
}

// The sum so far is not known in each lane, so nothing but the next sum may use it.
static bool is_supported(const Analysis *analysis) {
    const VectorProgram *program = analysis->program;
    for (const VectorStep *step = program->steps; step < program->steps + program->step_count; step++) {
        bool computes = step->kind == VECTOR_COMPUTE || step->kind == VECTOR_ACCUMULATE;
        if (computes && !vector_step_is_supported(step, program->element_size))
            return false;
        if ((computes && program->steps[step->left].kind == VECTOR_ACCUMULATE) ||
            ((computes || step->kind == VECTOR_STORE) &&
             program->steps[step->right].kind == VECTOR_ACCUMULATE))
            return false;
    }
    return program->element_size && program->bounds && analysis->inputs.count <= VECTOR_INPUT_LIMIT;
}

static bool analyze(Analysis *analysis) {
    Graph *graph = analysis->graph;
    Block *header = analysis->header;
    FOR_EACH (phi, header->phis)
        if (!classify_phi(analysis, phi))
            return false;
    if (!analysis->counter)
        return false;
    *APPEND(graph, analysis->inputs) = analysis->counter->inputs[analysis->entry];
    for (uint32_t i = header->index; i < graph->blocks.count && loop_contains(header, graph->blocks.items[i]);
         i++) {
        const Block *block = graph->blocks.items[i];
        if (block->loop != header || (block != header && block->predecessors.count != 1))
            return false;
        FOR_EACH (node, block->nodes)
            if (!add_node(analysis, node))
                return false;
    }
    return is_supported(analysis);
}

static Node *insert(const Analysis *analysis, NodeKind kind, BasicType type, unsigned input_count,
                    Node *const *inputs) {
    Block *before = analysis->header->predecessors.items[analysis->entry];
    Node *node = node_new(analysis->graph, kind, type, input_count, inputs);
    Node *jump = block_last(before);
    node->block = before;
    before->nodes.items[before->nodes.count - 1] = node;
    *APPEND(analysis->graph, before->nodes) = jump;
    return node;
}

static void add_vector_loop(const Analysis *analysis) {
    Node *loop = insert(analysis, NODE_VECTOR_LOOP, TYPE_INT, analysis->inputs.count, analysis->inputs.items);
    loop->program = analysis->program;
    analysis->counter->inputs[analysis->entry] = loop;
    if (!analysis->sum)
        return;
    Node **start = &analysis->sum->inputs[analysis->entry];
    Node *part = insert(analysis, NODE_VECTOR_SUM, analysis->sum->type, 0, NULL);
    *start = insert(analysis, NODE_BINARY, part->type, 2, (Node *[]){part, *start});
    (*start)->number = analysis->next_sum->number;
}

void vectorize(Graph *graph) {
    FOR_EACH (block, graph->blocks) {
        if (!block_is_loop_header(block) || block->predecessors.count != 2)
            continue;
        Analysis analysis = {graph, block, .entry = is_back_edge(block->predecessors.items[0], block),
                             .program = SCRATCH(graph, VectorProgram, 1)};
        if (analyze(&analysis))
            add_vector_loop(&analysis);
    }
}
