// One walk over the graph that folds constants, numbers values, removes loads whose results are known, and
// removes the checks and branches whose outcomes are.
#include "jvm/compiler/simplifying/simplifier.h"

static Node *simplify_value(Simplifier *simplifier, Node *node) {
    Node *simpler = fold(simplifier, node);
    if (simpler != node)
        return simpler;
    if (node_traits(node) & NUMBERED) {
        Node *equal = knowledge_find(simplifier, node);
        if (equal)
            return equal;
        knowledge_add(simplifier, node, node);
    }
    simpler = memory_apply(simplifier, node);
    if (simpler == node)
        *APPEND(simplifier->graph, simplifier->nodes) = node;
    return simpler;
}

Node *simplifier_make(Simplifier *simplifier, NodeKind kind, BasicType type, int64_t number, Node *left,
                      Node *right) {
    Node *node = node_new(simplifier->graph, kind, type, right ? 2 : 1, (Node *[]){left, right});
    node->number = number;
    node->memory_type = type;
    node->block = simplifier->block;
    node->instruction = simplifier->instruction;
    return simplify_value(simplifier, node);
}

// `kept` may be NULL.
static void keep_only_successor(Block *block, Block *kept) {
    FOR_EACH (successor, block->successors)
        if (successor != kept)
            block_remove_predecessor(successor, block);
    block->successors.count = kept != NULL;
    if (kept)
        block->successors.items[0] = kept;
}

static void end_with(Simplifier *simplifier, Node *node, NodeKind kind, Block *successor) {
    node->kind = kind;
    node->input_count = 0;
    keep_only_successor(simplifier->block, successor);
    simplifier->has_cut_edges = true;
}

static Block *successor_for_key(const Block *block, const Node *node, int64_t key) {
    int64_t i = 0;
    while (i < node->number && node->cases[i].match != key)
        i++;
    return block->successors.items[node->cases[i].successor];
}

// Returns whether the node is still needed.
static bool simplify_test(Simplifier *simplifier, Node *node) {
    const Block *block = simplifier->block;
    if (node->kind == NODE_SWITCH) {
        if (node_is_constant(node->inputs[0]))
            end_with(simplifier, node, NODE_JUMP,
                     successor_for_key(block, node, constant_number(node->inputs[0])));
        return true;
    }
    Truth truth = knowledge_decide(simplifier, node);
    if (node->kind == NODE_BRANCH && truth != IS_UNKNOWN)
        end_with(simplifier, node, NODE_JUMP, block->successors.items[truth == IS_FALSE]);
    else if (node->kind == NODE_GUARD && truth == IS_FALSE)
        end_with(simplifier, node, NODE_DEOPTIMIZE, NULL);
    else if (node->kind == NODE_GUARD && truth == IS_UNKNOWN)
        knowledge_learn(simplifier, node, true);
    return node->kind != NODE_GUARD || truth == IS_UNKNOWN;
}

static void simplify_nodes(Simplifier *simplifier) {
    FOR_EACH (node, simplifier->block->nodes) {
        node_update_inputs(node);
        simplifier->instruction = node->instruction;
        if (node->kind == NODE_GUARD || node->kind == NODE_BRANCH || node->kind == NODE_SWITCH) {
            if (simplify_test(simplifier, node))
                *APPEND(simplifier->graph, simplifier->nodes) = node;
        } else {
            Node *simpler = simplify_value(simplifier, node);
            node->replacement = simpler == node ? NULL : simpler;
        }
        if (node->kind == NODE_DEOPTIMIZE)
            return;
    }
}

static bool is_reachable(const Block *block) {
    FOR_EACH (predecessor, block->predecessors)
        if (!is_back_edge(predecessor, block))
            return true;
    return block->index == 0;
}

static void enter_block(Simplifier *simplifier, Block *block) {
    simplifier->block = block;
    simplifier->nodes = (NodeList){0};
    phis_remove_redundant(block);
    FOR_EACH (phi, block->phis)
        if (phi->type == TYPE_REFERENCE && !block_is_loop_header(block)) {
            phi_assume_facts(phi);
            phi_narrow_facts(phi);
        }
    memory_enter_block(simplifier);
    const Block *before = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
    if (before && block_last(before)->kind == NODE_BRANCH)
        knowledge_learn(simplifier, block_last(before), before->successors.items[0] == block);
}

void simplify(Graph *graph) {
    Simplifier simplifier = {graph, .table_size = 2U << (31 - __builtin_clz(graph->nodes.count | 1))};
    simplifier.table = SCRATCH(graph, Knowledge *, simplifier.table_size);
    phis_remove_all_redundant(graph);
    graph_join_blocks(graph);
    phis_find_facts(graph);
    memory_start(&simplifier);
    FOR_EACH (block, graph->blocks) {
        if (!is_reachable(block)) {
            keep_only_successor(block, NULL);
            continue;
        }
        enter_block(&simplifier, block);
        simplify_nodes(&simplifier);
        block->nodes = simplifier.nodes;
        memory_leave_block(&simplifier);
    }
    if (simplifier.has_cut_edges)
        graph_order(graph, graph->blocks.items[0]);
    phis_remove_all_redundant(graph);
    graph_join_blocks(graph);
    remove_dead_nodes(graph);
    phis_find_facts(graph);
}
