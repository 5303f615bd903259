// If-conversion: a branch whose two sides only choose between cheap values becomes a conditional move, which
// cannot be mispredicted.
#include "jvm/compiler/ir.h"

enum { WORK_LIMIT = 2, CHOICE_LIMIT = 2 }; // nodes on both sides together, and phis

// One side of a branch: blocks in a row, up to the merge.
typedef struct {
    Block *last;
    unsigned work;
    bool is_cold;
} Side;

static bool is_cheap(const Node *node) {
    if (node->kind != NODE_BINARY && node->kind != NODE_UNARY)
        return false;
    switch (node->number) {
    case EITHER_PRECISION(add):
    case EITHER_PRECISION(sub):
    case EITHER_PRECISION(neg): return true;
    default:
        return !type_is_floating(node->type) && !type_is_floating(node->inputs[0]->type) &&
               !(operation_traits((Operation)node->number) & SAFEPOINT); // division
    }
}

static Side follow_side(Block *block) {
    Side side = {0};
    for (; block->predecessors.count == 1; block = block->successors.items[0]) {
        if (block_last(block)->kind != NODE_JUMP)
            return (Side){0};
        side.is_cold |= block->is_cold;
        side.last = block;
        FOR_EACH (node, block->nodes)
            side.work += node->kind == NODE_JUMP ? 0 : is_cheap(node) ? 1 : WORK_LIMIT + 1;
    }
    return side;
}

// A floating-point value is chosen by a mask, which only a comparison of its own type yields.
static bool has_simple_choices(const Block *merge, const Node *branch) {
    FOR_EACH (phi, merge->phis)
        if (type_is_floating(phi->type) && phi->type != branch->inputs[0]->type)
            return false;
    return merge->phis.count <= CHOICE_LIMIT && merge->predecessors.count == 2 &&
           !block_is_loop_header(merge);
}

// A minimum or a maximum, which a vector can take. The side that a running one takes is soon rare.
static bool chooses_an_operand(const Block *merge, const Node *branch) {
    if (merge->phis.count != 1 || branch->test.relation != LESS || branch->inputs[0]->type != TYPE_INT)
        return false;
    Node *const *choices = merge->phis.items[0]->inputs;
    bool is_swapped = choices[0] != branch->inputs[0];
    return choices[0] == branch->inputs[is_swapped] && choices[1] == branch->inputs[!is_swapped];
}

static bool is_worth_converting(const Block *block, Side taken, Side other) {
    const Block *merge = taken.last->successors.items[0];
    if (merge != other.last->successors.items[0] || !has_simple_choices(merge, block_last(block)))
        return false;
    if (taken.is_cold || other.is_cold)
        return block->loop && !taken.work && !other.work && chooses_an_operand(merge, block_last(block));
    return taken.work + other.work <= WORK_LIMIT;
}

static void append(Graph *graph, Block *block, Node *node) {
    node->block = block;
    *APPEND(graph, block->nodes) = node;
}

static void hoist_side(Graph *graph, Block *block, const Block *first, const Block *merge) {
    for (; first != merge; first = first->successors.items[0])
        for (uint32_t i = 0; i + 1 < first->nodes.count; i++)
            append(graph, block, first->nodes.items[i]);
}

static bool is_bit(const Node *node) {
    return node_is_constant(node) && node->type == TYPE_INT && node->number <= 1;
}

static Node *choose(Graph *graph, const Node *branch, Node *if_taken, Node *otherwise) {
    bool is_outcome = is_bit(if_taken) && is_bit(otherwise) && if_taken != otherwise;
    Node *inputs[] = {branch->inputs[0], branch->inputs[1], if_taken, otherwise};
    Node *choice = node_new(graph, is_outcome ? NODE_TEST : NODE_SELECT, if_taken->type,
                            is_outcome ? 2 : COUNT_OF(inputs), inputs);
    choice->test =
        (Test){branch->test.relation, branch->test.is_negated != (is_outcome && otherwise->number)};
    return choice;
}

static void convert(Graph *graph, Block *block, Block *merge, unsigned taken_input) {
    Node *branch = block->nodes.items[--block->nodes.count];
    FOR_EACH (arm, block->successors)
        hoist_side(graph, block, arm, merge);
    FOR_EACH (phi, merge->phis) {
        phi->replacement = choose(graph, branch, phi->inputs[taken_input], phi->inputs[!taken_input]);
        phi->replacement->is_non_null = phi->is_non_null;
        append(graph, block, phi->replacement);
    }
    branch->kind = NODE_JUMP;
    branch->input_count = 0;
    append(graph, block, branch);
    block->successors.count = merge->predecessors.count = merge->phis.count = 0;
    block_link(graph, block, merge);
}

// Inner branches come later in the order, so going backward converts them first.
void convert_branches(Graph *graph) {
    bool has_converted = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;) {
        Block *block = graph->blocks.items[i];
        if (block_last(block)->kind != NODE_BRANCH)
            continue;
        Side taken = follow_side(block->successors.items[0]);
        Side other = follow_side(block->successors.items[1]);
        if (taken.last && other.last && is_worth_converting(block, taken, other)) {
            Block *merge = taken.last->successors.items[0];
            convert(graph, block, merge, block_predecessor_index(merge, taken.last));
            has_converted = true;
        }
    }
    if (!has_converted)
        return;
    graph_order(graph, graph->blocks.items[0]);
    FOR_EACH (block, graph->blocks)
        if (block_last(block)->kind == NODE_BRANCH) {
            node_update_inputs(block_last(block));
            test_normalize(block_last(block)); // it may be on an outcome that has just become a TEST
        }
    graph_join_blocks(graph);
    remove_dead_nodes(graph);
}
