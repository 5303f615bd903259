// Moves an allocation down to the first store into it. Bytecode makes an object before it works out the
// constructor's arguments; made afterward, it takes no register meanwhile, and its stores need no barrier.
//
// It stays in front of a call that yields an object. A tree whose nodes come before their children is walked
// toward rising addresses, which the processor prefetches best.
#include "jvm/compiler/passes.h"

enum { SINKING_LIMIT = 48 }; // allocations in a graph

typedef struct {
    Graph *graph;
    Node *allocation;
    Node *store; // the first use
} Sinking;

static bool comes_after_store(const Sinking *sinking, const Block *block) {
    return sinking->store && block_dominates(sinking->store->block, block);
}

// A state must know whether the object exists. In a later block it does only if that branches off before the
// store.
static bool is_left_alone(const Sinking *sinking, const Node *node) {
    const Block *block = node->block;
    bool is_beside =
        block->predecessors.count == 1 && block->predecessors.items[0]->index < sinking->store->block->index;
    return !node_uses(node, sinking->allocation) &&
           (is_beside || !state_mentions(node->state, sinking->allocation));
}

// Takes the blocks in order. Returns false if this one needs the object on a path that avoids the store.
static bool covers_block(Sinking *sinking, const Block *block) {
    if (comes_after_store(sinking, block))
        return true;
    bool is_past_allocation = block != sinking->allocation->block;
    FOR_EACH (node, block->nodes) {
        is_past_allocation |= node == sinking->allocation;
        if (!sinking->store && is_past_allocation && node->kind == NODE_CALL && !block->is_cold &&
            node->type == TYPE_REFERENCE)
            return false;
        if (sinking->store && !is_left_alone(sinking, node))
            return false;
        if (!sinking->store && node_uses(node, sinking->allocation))
            return (sinking->store = node)->kind == NODE_STORE_FIELD;
    }
    FOR_EACH (successor, block->successors)
        FOR_EACH (phi, successor->phis)
            if (phi_input_from(phi, block) == sinking->allocation)
                return false;
    return true;
}

// An OutOfMemoryError must simply leave the method from the new place, as it would have from the old.
static bool find_store(Sinking *sinking) {
    const Graph *graph = sinking->graph;
    const Block *home = sinking->allocation->block;
    for (uint32_t i = home->index; i < graph->blocks.count; i++)
        if (!covers_block(sinking, graph->blocks.items[i]))
            return false;
    return sinking->store && !source_is_protected(graph, sinking->store->instruction) &&
           sinking->store->block->loop == home->loop;
}

static void insert_before(Graph *graph, Node *node, const Node *next) {
    NodeList *nodes = &next->block->nodes;
    Node **place = APPEND(graph, *nodes);
    do
        *place = place[-1];
    while (*place-- != next);
    (*place = node)->block = next->block;
}

// Until the store, a state describes the object as a new one.
static void sink(const Sinking *sinking) {
    Graph *graph = sinking->graph;
    Node *allocation = sinking->allocation;
    Node *stand_in = node_new(graph, NODE_OBJECT, TYPE_REFERENCE, 1, allocation->inputs);
    stand_in->number = allocation->id;
    for (uint32_t i = allocation->block->index; i < graph->blocks.count; i++) {
        const Block *block = graph->blocks.items[i];
        if (block != sinking->store->block && comes_after_store(sinking, block))
            continue;
        for (Node **node = block->nodes.items;
             node < block->nodes.items + block->nodes.count && *node != sinking->store; node++)
            if (state_mentions((*node)->state, allocation))
                (*node)->state = state_substitute(graph, (*node)->state, allocation, stand_in);
    }
    node_list_remove(&allocation->block->nodes, allocation);
    insert_before(graph, allocation, sinking->store);
}

// A new object is zeroed already.
static void drop_stores_of_zero(Block *block) {
    const Node *object = NULL;
    uint64_t written = 0; // a bit for each 4 bytes of it
    uint32_t kept = 0;
    FOR_EACH (node, block->nodes) {
        bool is_initializing = node->kind == NODE_STORE_FIELD && node->inputs[0] == object &&
                               node->number < 256 && node->inputs[1] != object;
        uint64_t bit = is_initializing ? 1ULL << node->number / 4 : 0;
        if (is_initializing && !(written & bit) && node_is_constant(node->inputs[1]) &&
            node->inputs[1]->number == 0)
            continue;
        written = node->kind == NODE_NEW_INSTANCE ? 0 : written | bit;
        object = node->kind == NODE_NEW_INSTANCE               ? node
                 : is_initializing || !node_uses(node, object) ? object
                                                               : NULL;
        block->nodes.items[kept++] = node;
    }
    block->nodes.count = kept;
}

void sink_allocations(Graph *graph) {
    NodeList allocations = {0};
    FOR_EACH (block, graph->blocks)
        for (uint32_t i = 0; i < block->nodes.count && !block->is_cold && allocations.count < SINKING_LIMIT;
             i++) {
            Node *node = block->nodes.items[i];
            if (node->kind == NODE_NEW_INSTANCE && !node->state &&
                !node_uses(block->nodes.items[i + 1], node))
                *APPEND(graph, allocations) = node;
        }
    FOR_EACH (allocation, allocations) {
        Sinking sinking = {graph, allocation, NULL};
        if (find_store(&sinking))
            sink(&sinking);
    }
    FOR_EACH (block, graph->blocks)
        drop_stores_of_zero(block);
}
