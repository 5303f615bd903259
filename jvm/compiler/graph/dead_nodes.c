// Removes the nodes that no effect depends on.
#include "jvm/compiler/passes.h"

typedef struct {
    Graph *graph;
    bool *is_needed; // by id
    NodeList work;
} Marker;

static void mark(Node *node, void *argument) {
    Marker *marker = argument;
    if (node && !marker->is_needed[node->id]) {
        marker->is_needed[node->id] = true;
        *APPEND(marker->graph, marker->work) = node;
    }
}

static void sweep(const Marker *marker, NodeList *list) {
    uint32_t kept = 0;
    FOR_EACH (node, *list)
        if (marker->is_needed[node->id])
            list->items[kept++] = node;
    list->count = kept;
}

void remove_dead_nodes(Graph *graph) {
    Marker marker = {graph, .is_needed = SCRATCH(graph, bool, graph->nodes.count)};
    FOR_EACH (block, graph->blocks)
        FOR_EACH (node, block->nodes)
            if (node_traits(node) & HAS_EFFECT)
                mark(node, &marker);
    while (marker.work.count) {
        Node *node = marker.work.items[--marker.work.count];
        node_update_inputs(node);
        for (unsigned i = 0; i < node->input_count; i++)
            mark(node->inputs[i], &marker);
        state_visit(node->state, mark, &marker);
    }
    FOR_EACH (block, graph->blocks) {
        sweep(&marker, &block->phis);
        sweep(&marker, &block->nodes);
    }
}
