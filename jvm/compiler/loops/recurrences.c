// Where a round of a loop loads the element that the round before has stored, as in a[i] = f(a[i - 1]), the
// value goes round in a phi. Otherwise each round would wait for it to pass through memory.
#include "jvm/compiler/passes.h"

// The offset wraps, as an int does.
static Index index_of(Node *value, int64_t offset) {
    Index index = node_as_index(value);
    return (Index){index.base, (int32_t)(index.offset + offset)};
}

// The last node up to the block's end that may change what the load reads. NULL if it lies before a merge.
static const Node *last_write(const Block *block, const Node *load) {
    for (;; block = block->predecessors.items[0]) {
        for (uint32_t i = block->nodes.count; i-- > 0;)
            if (memory_writes(block->nodes.items[i]) & memory_reads(load))
                return block->nodes.items[i];
        if (block->predecessors.count != 1)
            return NULL;
    }
}

// What the load would find in the round that comes after the header's predecessor, or NULL if that is not
// known.
static Node *value_after(const Block *predecessor, const Node *load, Index index) {
    const Node *store = last_write(predecessor, load);
    if (!store || store->kind != NODE_STORE_ELEMENT || store->inputs[0] != load->inputs[0] ||
        store->memory_type != load->memory_type)
        return NULL;
    Index loaded = index_of(phi_input_from(index.base, predecessor), index.offset),
          stored = index_of(store->inputs[1], 0);
    Node *value = node_current(store->inputs[2]);
    return loaded.base == stored.base && loaded.offset == stored.offset && value->type == load->type ? value
                                                                                                     : NULL;
}

// A narrower store would cut the value down.
static bool carry(Graph *graph, Block *header, Node *load) {
    Index index = index_of(load->inputs[1], 0);
    if (load->type != load->memory_type || load->type == TYPE_REFERENCE || load->is_volatile ||
        !loop_is_invariant(header, load->inputs[0]) || !index.base || index.base->kind != NODE_PHI ||
        index.base->block != header)
        return false;
    Node *values[2];
    for (unsigned i = 0; i < COUNT_OF(values); i++)
        if (!(values[i] = value_after(header->predecessors.items[i], load, index)))
            return false;
    load->replacement = *APPEND(graph, header->phis) =
        node_new(graph, NODE_PHI, load->type, COUNT_OF(values), values);
    load->replacement->block = header;
    return true;
}

// Only for loads that come before every block with a write that could matter to them.
static bool carry_in_loop(Graph *graph, Block *header) {
    bool has_carried = false;
    uint64_t writes = 0;
    FOR_EACH_IN_LOOP (block, graph, header) {
        if (block->loop != header)
            break;
        FOR_EACH (node, block->nodes) {
            has_carried |= node->kind == NODE_LOAD_ELEMENT && !(writes & memory_reads(node)) &&
                           carry(graph, header, node);
            writes |= memory_writes(node);
        }
    }
    return has_carried;
}

void carry_recurrences(Graph *graph) {
    bool has_carried = false;
    FOR_EACH (block, graph->blocks)
        has_carried |=
            block_is_loop_header(block) && block->predecessors.count == 2 && carry_in_loop(graph, block);
    if (has_carried)
        remove_dead_nodes(graph);
}
