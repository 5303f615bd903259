// Escape analysis and scalar replacement. An object that is only ever read and written through its own
// reference is never allocated: its fields become values, and states describe how to make it after all.
// No other thread can lock it either, so how often it is locked becomes one more field.
#include "jvm/compiler/ir.h"
#include "jvm/heap/object.h"

#include <string.h>

enum { FIELD_LIMIT = 24, REPLACEMENT_LIMIT = 64 };

typedef struct {
    bool escapes;
    unsigned field_count;
    FieldShape fields[FIELD_LIMIT];
} Candidate;

typedef struct {
    Graph *graph;
    Node *allocation;
    Candidate *candidate;
    Node ***values_after; // by block, and then by field
    Node **values;
    Node *description; // of the object as it is now, or NULL if a store has outdated that
} Replacement;

// An element at a constant index is as good as a field.
static bool is_element(const Node *node) {
    return (node->kind == NODE_LOAD_ELEMENT || node->kind == NODE_STORE_ELEMENT) &&
           node_is_constant(node->inputs[1]) && (uint64_t)node->inputs[1]->number < FIELD_LIMIT;
}

static bool is_field_access(const Node *node) {
    return node->kind == NODE_LOAD_FIELD || node->kind == NODE_STORE_FIELD || is_element(node);
}

static bool is_monitor(const Node *node) {
    return node->kind == NODE_MONITOR_ENTER || node->kind == NODE_MONITOR_EXIT;
}

static FieldShape shape_of(const Node *access) {
    if (is_element(access)) {
        size_t size = type_size(access->memory_type);
        return (FieldShape){(uint16_t)(array_base_offset(size) + size * (size_t)access->inputs[1]->number),
                            access->memory_type};
    }
    return is_monitor(access) ? (FieldShape){LOCK_COUNT_FIELD, TYPE_INT}
                              : (FieldShape){(uint16_t)access->number, access->memory_type};
}

static unsigned field_index(const Candidate *candidate, const Node *access) {
    unsigned index = 0;
    while (index < candidate->field_count && candidate->fields[index].offset != shape_of(access).offset)
        index++;
    return index;
}

static void note_use(Candidate *candidate, const Node *user, unsigned input) {
    if (user->kind == NODE_KEEP_ALIVE)
        return;
    unsigned index = field_index(candidate, user);
    if (!(is_field_access(user) || is_monitor(user)) || input != 0 || index == FIELD_LIMIT ||
        user->number > UINT16_MAX)
        candidate->escapes = true;
    else if (index == candidate->field_count)
        candidate->fields[candidate->field_count++] = shape_of(user);
}

static void note_uses(Candidate *const *candidates, NodeList users) {
    FOR_EACH (user, users)
        for (unsigned i = 0; i < user->input_count; i++)
            if (user->inputs[i] && candidates[user->inputs[i]->id])
                note_use(candidates[user->inputs[i]->id], user, i);
}

static void note_escape(Node *value, void *argument) {
    Candidate *const *candidates = argument;
    if (candidates[value->id])
        candidates[value->id]->escapes = true;
}

// A handler of OutOfMemoryError must find its objects, and by then there may be no room to make them.
static void note_needs_of_handlers(const Graph *graph, Candidate **candidates, const Block *block) {
    FOR_EACH (node, block->nodes)
        if (graph->source[node->instruction].catches_lack_of_memory && node->kind != NODE_GUARD &&
            node->kind != NODE_DEOPTIMIZE)
            state_visit(node->state, note_escape, candidates);
}

static Node *describe(Replacement *replacement) {
    unsigned count = replacement->candidate->field_count;
    if (!replacement->description) {
        replacement->values[count] = replacement->allocation->inputs[0];
        replacement->description =
            node_new(replacement->graph, NODE_OBJECT, TYPE_REFERENCE, count + 1, replacement->values);
        replacement->description->number = replacement->allocation->id;
        replacement->description->fields = replacement->candidate->fields;
    }
    return replacement->description;
}

// A load of a narrow field cuts the value down, as the store would have. Returns whether the node stays.
static bool rewrite_load(Node *load, Node *value) {
    if (stack_type(load->memory_type) == load->memory_type) {
        load->replacement = value;
        return false;
    }
    load->number = load->memory_type == TYPE_BYTE   ? OP_int_to_byte
                   : load->memory_type == TYPE_CHAR ? OP_int_to_char
                                                    : OP_int_to_short;
    load->kind = NODE_UNARY;
    load->is_volatile = false;
    load->input_count = 1;
    load->inputs[0] = value;
    return true;
}

static void rewrite_monitor(Replacement *replacement, Node *node) {
    Node **count = &replacement->values[field_index(replacement->candidate, node)];
    Node *change =
        graph_constant(replacement->graph, TYPE_INT, value_int(node->kind == NODE_MONITOR_ENTER ? 1 : -1));
    Node **inputs =
        memcpy(SCRATCH(replacement->graph, Node *, 2), (Node *[]){*count, change}, 2 * sizeof(Node *));
    *node = (Node){NODE_BINARY,          TYPE_INT,         .input_count = 2,    .id = node->id,
                   .number = OP_add_int, .inputs = inputs, .block = node->block};
    *count = node;
    replacement->description = NULL;
}

// Returns whether the node stays.
static bool rewrite_node(Replacement *replacement, Node *node) {
    const Candidate *candidate = replacement->candidate;
    if (node == replacement->allocation) {
        for (unsigned i = 0; i < candidate->field_count; i++)
            replacement->values[i] =
                graph_constant(replacement->graph, stack_type(candidate->fields[i].type), VALUE_VOID);
        if (node->kind == NODE_NEW_ARRAY)
            replacement->values[0] = node->inputs[1];
        return false;
    }
    if (node->input_count == 0 || node->inputs[0] != replacement->allocation) {
        if (state_mentions(node->state, replacement->allocation))
            node->state = state_substitute(replacement->graph, node->state, replacement->allocation,
                                           describe(replacement));
        return true;
    }
    if (is_monitor(node)) {
        rewrite_monitor(replacement, node);
        return true;
    }
    if (node->kind == NODE_LOAD_FIELD || node->kind == NODE_LOAD_ELEMENT)
        return rewrite_load(node, replacement->values[field_index(candidate, node)]);
    if (is_field_access(node)) {
        replacement->values[field_index(candidate, node)] = node->inputs[node->input_count - 1];
        replacement->description = NULL;
    }
    return false;
}

// Every merge gets a phi for every field. Simplification removes those that are not needed.
static void enter_block(Replacement *replacement, Block *block, NodeList *phis) {
    Graph *graph = replacement->graph;
    unsigned count = replacement->candidate->field_count;
    replacement->values = replacement->values_after[block->index] = SCRATCH(graph, Node *, count + 1);
    replacement->description = NULL;
    for (unsigned i = 0; i < count && block != replacement->allocation->block; i++) {
        if (block->predecessors.count == 1) {
            replacement->values[i] = replacement->values_after[block->predecessors.items[0]->index][i];
            continue;
        }
        Node *phi = node_new(graph, NODE_PHI, stack_type(replacement->candidate->fields[i].type),
                             block->predecessors.count, NULL);
        phi->block = block;
        phi->number = i;
        replacement->values[i] = *APPEND(graph, block->phis) = *APPEND(graph, *phis) = phi;
    }
}

static void replace(Graph *graph, Node *allocation, Candidate *candidate) {
    Replacement replacement = {graph, allocation, candidate,
                               .values_after = SCRATCH(graph, Node **, graph->blocks.count)};
    NodeList phis = {0};
    FOR_EACH (block, graph->blocks) {
        if (block != allocation->block &&
            !(block->dominator && replacement.values_after[block->dominator->index]))
            continue;
        enter_block(&replacement, block, &phis);
        uint32_t kept = 0;
        FOR_EACH (node, block->nodes)
            if (rewrite_node(&replacement, node))
                block->nodes.items[kept++] = node;
        block->nodes.count = kept;
    }
    FOR_EACH (phi, phis)
        for (unsigned i = 0; i < phi->input_count; i++)
            phi->inputs[i] = replacement.values_after[phi->block->predecessors.items[i]->index][phi->number];
}

// NULL unless it could be replaced. A Reference's referent would become a strong root. An array's first field
// is its length.
static Candidate *candidate_for(Graph *graph, const Node *node) {
    if (node->kind == NODE_NEW_INSTANCE &&
        ((const Class *)node->inputs[0]->number)->layout != LAYOUT_WEAK_REFERENCE)
        return SCRATCH(graph, Candidate, 1);
    if (node->kind != NODE_NEW_ARRAY || !node_is_constant(node->inputs[1]) ||
        (uint64_t)node->inputs[1]->number >= FIELD_LIMIT)
        return NULL;
    Candidate *candidate = SCRATCH(graph, Candidate, 1);
    candidate->fields[candidate->field_count++] = (FieldShape){ARRAY_LENGTH_OFFSET, TYPE_INT};
    return candidate;
}

bool escape_analysis(Graph *graph) {
    Candidate **candidates = SCRATCH(graph, Candidate *, graph->nodes.count);
    NodeList allocations = {0};
    FOR_EACH (block, graph->blocks)
        FOR_EACH (node, block->nodes)
            if ((candidates[node->id] = candidate_for(graph, node)))
                *APPEND(graph, allocations) = node;
    FOR_EACH (block, graph->blocks) {
        note_uses(candidates, block->phis);
        note_uses(candidates, block->nodes);
        note_needs_of_handlers(graph, candidates, block);
    }
    unsigned replaced = 0;
    FOR_EACH (allocation, allocations)
        if (!candidates[allocation->id]->escapes && replaced++ < REPLACEMENT_LIMIT)
            replace(graph, allocation, candidates[allocation->id]);
    return replaced;
}
