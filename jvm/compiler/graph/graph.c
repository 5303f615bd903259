// Making and editing nodes and blocks.
#include "jvm/compiler/graph/ir.h"

#include <string.h>

enum { NODE_LIMIT = 30000, REFUSED = SCRATCH_OUT_OF_MEMORY + 1 };

void graph_refuse(Graph *graph, const char *reason) {
    graph->refusal = reason;
    scratch_abandon(&graph->scratch, REFUSED);
}

unsigned node_traits(const Node *node) {
    static const uint8_t traits_of[] = {
#define X(name, traits) traits,
        NODE_KINDS(X)
#undef X
    };
    // The only constant reference is null.
    bool may_write_anywhere = node->kind == NODE_STORE_RAW && !node_is_constant(node->inputs[0]);
    return traits_of[node->kind] | (node->is_volatile || may_write_anywhere ? CLOBBERS | HAS_EFFECT : 0);
}

Node *node_new(Graph *graph, NodeKind kind, BasicType type, unsigned input_count, Node *const *inputs) {
    if (graph->nodes.count == NODE_LIMIT)
        graph_refuse(graph, "too large");
    Node *node = scratch_allocate(&graph->scratch, sizeof(Node) + input_count * sizeof(Node *));
    *node = (Node){kind, type, .input_count = (uint16_t)input_count, .id = graph->nodes.count,
                   .inputs = (Node **)(node + 1)};
    for (unsigned i = 0; inputs && i < input_count; i++)
        node->inputs[i] = inputs[i];
    return *APPEND(graph, graph->nodes) = node;
}

static Node **constant_place(const Graph *graph, BasicType type, int64_t bits) {
    for (uint32_t i = (uint32_t)((uint64_t)bits * 0x9e3779b97f4a7c15 >> 32);; i++) {
        Node **place = &graph->constants[i & (graph->constant_capacity - 1)];
        if (!*place || ((*place)->type == type && (*place)->number == bits))
            return place;
    }
}

static void grow_constants(Graph *graph) {
    Node **old = graph->constants;
    uint32_t old_capacity = graph->constant_capacity;
    graph->constant_capacity = MAX(old_capacity * 4, 32);
    graph->constants = SCRATCH(graph, Node *, graph->constant_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *constant_place(graph, old[i]->type, old[i]->number) = old[i];
}

Node *graph_constant(Graph *graph, BasicType type, Value value) {
    if (graph->constant_count * 2 >= graph->constant_capacity)
        grow_constants(graph);
    int64_t bits = type_slot_count(type) == 2 ? value.l : (uint32_t)value.i;
    Node **place = constant_place(graph, type, bits);
    if (!*place) {
        *place = node_new(graph, NODE_CONSTANT, type, 0, NULL);
        (*place)->number = bits;
        graph->constant_count++;
    }
    return *place;
}

Block *block_new(Graph *graph, uint32_t start, uint32_t end) {
    Block *block = SCRATCH(graph, Block, 1);
    block->start = start;
    block->end = end;
    return block;
}

void block_link(Graph *graph, Block *from, Block *to) {
    *APPEND(graph, from->successors) = to;
    *APPEND(graph, to->predecessors) = from;
}

unsigned block_predecessor_index(const Block *block, const Block *predecessor) {
    unsigned index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

void block_remove_predecessor(Block *block, const Block *predecessor) {
    unsigned index = block_predecessor_index(block, predecessor);
    unsigned last = --block->predecessors.count;
    block->predecessors.items[index] = block->predecessors.items[last];
    FOR_EACH (phi, block->phis) {
        phi->inputs[index] = phi->inputs[last];
        phi->input_count--;
    }
}

Block *block_split(Graph *graph, Block *block, uint32_t position) {
    Block *rest = block_new(graph, block->start, block->end);
    for (uint32_t i = position; i < block->nodes.count; i++)
        (*APPEND(graph, rest->nodes) = block->nodes.items[i])->block = rest;
    block->nodes.count = position;
    rest->successors = block->successors;
    block->successors = (BlockList){0};
    FOR_EACH (successor, rest->successors)
        successor->predecessors.items[block_predecessor_index(successor, block)] = rest;
    return rest;
}

Node *block_add_before_end(Graph *graph, Block *block, Node *node) {
    Node *last = block_last(block);
    block->nodes.items[block->nodes.count - 1] = node;
    *APPEND(graph, block->nodes) = last;
    node->block = block;
    return node;
}

void node_list_remove(NodeList *list, const Node *node) {
    uint32_t kept = 0;
    FOR_EACH (other, *list)
        if (other != node)
            list->items[kept++] = other;
    list->count = kept;
}

const Class *node_exact_class(const Node *object) {
    switch (object->kind) {
    case NODE_NEW_INSTANCE:
    case NODE_NEW_ARRAY:
    case NODE_BOX: return (const Class *)object->inputs[0]->number;
    case NODE_METADATA: return object->root_load ? instruction_root_class(object->root_load) : NULL;
    case NODE_PHI: return object->exact_class;
    default: return NULL;
    }
}

Index node_as_index(Node *value) {
    int64_t offset = 0;
    for (; node_is_operation(value, OP_add_int) && node_is_constant(value->inputs[1]);
         value = value->inputs[0])
        offset += constant_number(value->inputs[1]);
    return node_is_constant(value) ? (Index){NULL, offset + constant_number(value)} : (Index){value, offset};
}

bool node_uses(const Node *user, const Node *value) {
    for (unsigned i = 0; i < user->input_count; i++)
        if (user->inputs[i] == value)
            return true;
    return false;
}

bool node_mentions(const Node *user, const Node *value) {
    return node_uses(user, value) || state_mentions(user->state, value);
}

static void update_values(Node **values, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        Node *value = values[i] = node_current(values[i]);
        if (value && value->kind == NODE_OBJECT)
            update_values(value->inputs, value->input_count);
    }
}

void node_update_inputs(Node *node) {
    update_values(node->inputs, node->input_count);
    if (node->state)
        update_values(node->state->values, node->state->count);
}

static void visit_values(Node *const *values, unsigned count, void (*visit)(Node *, void *), void *argument) {
    for (unsigned i = 0; i < count; i++)
        if (values[i]->kind == NODE_OBJECT)
            visit_values(values[i]->inputs, values[i]->input_count, visit, argument);
        else
            visit(values[i], argument);
}

void state_visit(const State *state, void (*visit)(Node *value, void *argument), void *argument) {
    if (state)
        visit_values(state->values, state->count, visit, argument);
}

static bool mentions(Node *const *values, unsigned count, const Node *wanted) {
    for (unsigned i = 0; i < count; i++) {
        const Node *value = node_current(values[i]);
        if (value == wanted ||
            (value->kind == NODE_OBJECT && mentions(value->inputs, value->input_count, wanted)))
            return true;
    }
    return false;
}

bool state_mentions(const State *state, const Node *value) {
    return state && mentions(state->values, state->count, value);
}

static void substitute(Graph *graph, Node **values, unsigned count, const Node *old, Node *new) {
    for (unsigned i = 0; i < count; i++) {
        const Node *value = node_current(values[i]);
        if (value == old) {
            values[i] = new;
        } else if (value->kind == NODE_OBJECT && mentions(value->inputs, value->input_count, old)) {
            values[i] = node_new(graph, NODE_OBJECT, TYPE_REFERENCE, value->input_count, value->inputs);
            values[i]->number = value->number;
            values[i]->fields = value->fields;
            substitute(graph, values[i]->inputs, value->input_count, old, new);
        }
    }
}

State *state_substitute(Graph *graph, const State *state, const Node *old, Node *new) {
    State *copy = SCRATCH(graph, State, 1);
    *copy = (State){state->count, state->slots, SCRATCH(graph, Node *, state->count)};
    memcpy(copy->values, state->values, state->count * sizeof(Node *));
    substitute(graph, copy->values, copy->count, old, new);
    return copy;
}
