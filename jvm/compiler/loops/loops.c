// Chooses the loops that work is moved out of. See loops.h.
#include "jvm/compiler/loops/loops.h"

Node *loop_prepend(const Loop *loop, Node *node) {
    if (node->kind == NODE_GUARD) {
        node->number = SAFEPOINT_UNEXPECTED;
        node->instruction = loop->instruction;
        node->state = loop->entry->state;
    }
    return block_add_before_end(loop->graph, loop->entry->block, node);
}

Node *loop_compute(const Loop *loop, NodeKind kind, BasicType type, int64_t number, Node *left, Node *right) {
    Node *node = node_new(loop->graph, kind, type, right ? 2 : 1, (Node *[]){left, right});
    node->number = number;
    node->instruction = loop->instruction;
    return loop_prepend(loop, node);
}

void loop_guess(const Loop *loop, Test test, Node *left, Node *right) {
    loop_compute(loop, NODE_GUARD, TYPE_VOID, 0, left, right)->test = test;
}

// Across a call, a value that has left the loop would only be fetched from the frame instead.
static bool calls_often(const Loop *loop) {
    FOR_EACH_IN_LOOP (block, loop->graph, loop->header)
        FOR_EACH (node, block->nodes)
            if (node->kind == NODE_CALL && !block->is_cold)
                return true;
    return false;
}

static Node *entry_of(const Block *header) {
    Block *const *predecessor = header->predecessors.items;
    while (is_back_edge(*predecessor, header))
        predecessor++;
    return block_last(*predecessor);
}

// The instruction that starts a loop only counts, so the next has the same state. That gives each of the two
// passes its own mark.
static bool optimize_loop(Graph *graph, Block *header) {
    Loop loop = {graph, header, entry_of(header), entry_of(header)->instruction};
    if (!loop.entry->state || header->is_cold || calls_often(&loop))
        return false;
    bool has_changed = !graph->source[loop.instruction].is_visited && hoist_invariants(&loop);
    loop.instruction++;
    return (!graph->source[loop.instruction].is_visited && predicate_range_checks(&loop)) || has_changed ||
           loop_carries_memory(graph, header);
}

// Inner loops come first, so that what leaves them can leave the outer ones too.
bool optimize_loops(Graph *graph) {
    bool has_changed = false, has_entries = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;)
        if (block_is_loop_header(graph->blocks.items[i]))
            has_changed |= optimize_loop(graph, graph->blocks.items[i]);
    FOR_EACH (block, graph->blocks)
        if (block_last(block)->kind == NODE_JUMP && block_last(block)->state) {
            block_last(block)->state = NULL;
            has_entries = true;
        }
    if (has_entries && !has_changed)
        remove_dead_nodes(graph);
    return has_changed;
}
