// Spells out the boxes that escape analysis has left: a small value's comes from the JDK's cache, and any
// other is new.
#include "jvm/compiler/passes.h"
#include "jvm/runtime/boxes.h"

typedef struct {
    Graph *graph;
    const Node *box;
    Block *block;
} Expansion;

static Node *add(Expansion *expansion, NodeKind kind, BasicType type, int64_t number, Node *first,
                 Node *second) {
    Node *node = node_new(expansion->graph, kind, type, !!first + !!second, (Node *[]){first, second});
    node->number = number;
    node->memory_type = type;
    node->is_non_null = type == TYPE_REFERENCE;
    node->instruction = expansion->box->instruction;
    node->block = expansion->block;
    return *APPEND(expansion->graph, expansion->block->nodes) = node;
}

static Node *add_cache(Expansion *expansion) {
    return add(expansion, NODE_METADATA, TYPE_REFERENCE, 0,
               graph_pointer(expansion->graph, expansion->box->root_load->root), NULL);
}

static Node *add_cached(Expansion *expansion, Node *index) {
    if (index->type == TYPE_LONG)
        index = add(expansion, NODE_UNARY, TYPE_INT, OP_long_to_int, index, NULL);
    return add(expansion, NODE_LOAD_ELEMENT, TYPE_REFERENCE, 0, add_cache(expansion), index);
}

// A CACHED_BOX is only compared, and the cache itself differs from whatever a program can compare it with.
static Node *add_uncached(Expansion *expansion) {
    const Node *box = expansion->box;
    if (box->kind == NODE_CACHED_BOX)
        return add_cache(expansion);
    Node *value = box->inputs[1];
    Node *object = add(expansion, NODE_NEW_INSTANCE, TYPE_REFERENCE, 0, box->inputs[0], NULL);
    object->state = box->state;
    add(expansion, NODE_STORE_FIELD, TYPE_VOID, box_value_offset(value->type), object, value)->memory_type =
        value->type;
    return object;
}

// Returns the value's index in the cache.
static Node *add_range_test(Expansion *expansion) {
    Graph *graph = expansion->graph;
    Node *value = expansion->box->inputs[1];
    BasicType type = value->type;
    Node *index = add(expansion, NODE_BINARY, type, type == TYPE_INT ? OP_add_int : OP_add_long, value,
                      graph_constant(graph, type, value_long(-LEAST_CACHED_BOX)));
    Node *length =
        graph_constant(graph, type, value_long(instruction_root_length(expansion->box->root_load)));
    add(expansion, NODE_BRANCH, TYPE_VOID, 0, index, length)->test.relation = BELOW;
    return index;
}

static void expand(Graph *graph, Block *block, uint32_t position) {
    Node *box = block->nodes.items[position];
    Block *rest = block_split(graph, block, position + 1);
    block->nodes.count--;
    Expansion expansion = {graph, box, block};
    Node *index = add_range_test(&expansion);
    Node *phi = *APPEND(graph, rest->phis) = box->replacement =
        node_new(graph, NODE_PHI, TYPE_REFERENCE, 2, NULL);
    phi->block = rest;
    for (unsigned way = 0; way < 2; way++) {
        block_link(graph, block, expansion.block = block_new(graph, block->start, block->start));
        expansion.block->count = 1;
        phi->inputs[way] = way == 0 ? add_cached(&expansion, index) : add_uncached(&expansion);
        add(&expansion, NODE_JUMP, TYPE_VOID, 0, NULL, NULL);
        block_link(graph, expansion.block, rest);
    }
}

bool expand_boxes(Graph *graph) {
    bool has_expanded = false;
    FOR_EACH (block, graph->blocks)
        for (uint32_t i = block->nodes.count; i-- > 0;)
            if (block->nodes.items[i]->kind == NODE_BOX || block->nodes.items[i]->kind == NODE_CACHED_BOX) {
                expand(graph, block, i);
                has_expanded = true;
            }
    if (has_expanded)
        graph_order(graph, graph->blocks.items[0]);
    return has_expanded;
}
