// If-conversion: a branch whose two sides only choose between cheap values becomes a conditional move, which
// cannot be mispredicted.
#include "jvm/compiler/passes.h"
#include "jvm/runtime/features.h"

enum { WORK_LIMIT = 2, CHOICE_LIMIT = 2 }; // nodes on both sides together, and phis

// One side of a branch: blocks in a row, up to the merge.
typedef struct {
    Block *last;
    unsigned work;
    bool is_cold;
} Side;

static bool is_cheap(const Node *node) {
    if (node->kind != NODE_BINARY && node->kind != NODE_UNARY)
        return node->kind == NODE_SELECT;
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

// The merge may have other predecessors too.
typedef struct {
    Block *block, *merge;
    Side taken, other;
} Diamond;

static Node *value_from(const Node *phi, Side side) {
    return node_current(phi_input_from(phi, side.last));
}

// A minimum or a maximum, which a vector can take. The side that a running one takes is soon rare.
static bool chooses_an_operand(const Node *branch, const Node *first, const Node *second) {
    const Node *left = node_current(branch->inputs[0]), *right = node_current(branch->inputs[1]);
    return branch->test.relation == LESS && left->type == TYPE_INT &&
           ((first == left && second == right) || (first == right && second == left));
}

// A floating-point value is chosen by a mask, which only a comparison of its own type yields. To TCG, a
// branch is cheaper than that.
static bool can_choose(BasicType type, const Node *branch) {
    return !type_is_floating(type) || (type == branch->inputs[0]->type && !processor_features().is_emulated);
}

static bool is_worth_converting(const Diamond *diamond) {
    const Node *branch = block_last(diamond->block);
    bool is_lopsided = diamond->taken.is_cold || diamond->other.is_cold;
    unsigned work = diamond->taken.work + diamond->other.work, choices = 0;
    FOR_EACH (phi, diamond->merge->phis) {
        const Node *first = value_from(phi, diamond->taken), *second = value_from(phi, diamond->other);
        if (first == second)
            continue;
        if (!can_choose(phi->type, branch) || (is_lopsided && !chooses_an_operand(branch, first, second)))
            return false;
        choices++;
    }
    return choices <= CHOICE_LIMIT && (is_lopsided ? diamond->block->loop && !work : work <= WORK_LIMIT);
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

// The branch's block takes the place of one side's last block among the merge's predecessors.
static void convert(Graph *graph, const Diamond *diamond) {
    Block *block = diamond->block, *merge = diamond->merge;
    Node *branch = block->nodes.items[--block->nodes.count];
    unsigned kept = block_predecessor_index(merge, diamond->taken.last);
    FOR_EACH (arm, block->successors)
        hoist_side(graph, block, arm, merge);
    FOR_EACH (phi, merge->phis) {
        Node *first = value_from(phi, diamond->taken), *second = value_from(phi, diamond->other);
        if (first == second)
            continue;
        append(graph, block, phi->inputs[kept] = choose(graph, branch, first, second));
        phi->inputs[kept]->is_non_null = phi->is_non_null;
    }
    branch->kind = NODE_JUMP;
    branch->input_count = 0;
    append(graph, block, branch);
    block->successors.count = 1;
    block->successors.items[0] = merge;
    merge->predecessors.items[kept] = block;
    block_remove_predecessor(merge, diamond->other.last);
    if (merge->predecessors.count > 1)
        return;
    FOR_EACH (phi, merge->phis)
        phi->replacement = phi->inputs[0];
    merge->phis.count = 0;
}

static bool try_branch(Graph *graph, Block *block) {
    Side taken = follow_side(block->successors.items[0]), other = follow_side(block->successors.items[1]);
    Diamond diamond = {block, taken.last ? taken.last->successors.items[0] : NULL, taken, other};
    if (!taken.last || !other.last || diamond.merge != other.last->successors.items[0] ||
        block_is_loop_header(diamond.merge) || !is_worth_converting(&diamond))
        return false;
    convert(graph, &diamond);
    return true;
}

// Inner branches come later in the order, so going backward converts them first.
void convert_branches(Graph *graph) {
    bool has_converted = false;
    for (uint32_t i = graph->blocks.count; i-- > 0;)
        has_converted |= block_last(graph->blocks.items[i])->kind == NODE_BRANCH &&
                         try_branch(graph, graph->blocks.items[i]);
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
