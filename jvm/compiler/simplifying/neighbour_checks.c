// Of a block's range checks on one array that differ only by constants, the least and the greatest are
// enough. Both are made at the first, and if they fail the interpreter finds out which access throws.
#include "jvm/compiler/passes.h"

enum { LARGEST_OFFSET = 1 << 16, GROUP_LIMIT = 8 };

typedef struct {
    Node *first; // guard
    Node *base;
    int64_t least, greatest;
    unsigned count;
} Group;

static Index index_of(const Node *guard) {
    return node_as_index(guard->inputs[0]);
}

static bool is_range_check(const Node *node) {
    return node->kind == NODE_GUARD && node->test.relation == BELOW && !node->test.is_negated &&
           node->number == SAFEPOINT_FAILED_CHECK &&
           __builtin_llabs(index_of(node).offset) < LARGEST_OFFSET &&
           (index_of(node).base || index_of(node).offset >= 0);
}

static Group *group_of(Group *groups, unsigned count, const Node *guard) {
    for (Group *group = groups; group < groups + count; group++)
        if (group->base == index_of(guard).base && group->first->inputs[1] == guard->inputs[1])
            return group;
    return NULL;
}

static unsigned find_groups(Node *const *start, Node *const *end, Group *groups) {
    unsigned count = 0;
    for (Node *const *node = start; node < end; node++) {
        if (!is_range_check(*node))
            continue;
        Index index = index_of(*node);
        Group *group = group_of(groups, count, *node);
        if (group)
            *group = (Group){group->first, index.base, MIN(group->least, index.offset),
                             MAX(group->greatest, index.offset), group->count + 1};
        else if (count < GROUP_LIMIT)
            groups[count++] = (Group){*node, index.base, index.offset, index.offset, 1};
    }
    return count;
}

static Node *copy_with(Graph *graph, NodeList *nodes, const Node *model, NodeKind kind, Node *left,
                       Node *right) {
    Node *node = node_new(graph, kind, kind == NODE_GUARD ? TYPE_VOID : TYPE_INT, 2, (Node *[]){left, right});
    node->block = model->block;
    node->instruction = model->instruction;
    return *APPEND(graph, *nodes) = node;
}

static void add_check(Graph *graph, NodeList *nodes, const Group *group, int64_t offset) {
    const Node *first = group->first;
    Node *index =
        offset || !group->base ? graph_constant(graph, TYPE_INT, value_int((int32_t)offset)) : group->base;
    if (offset && group->base)
        (index = copy_with(graph, nodes, first, NODE_BINARY, group->base, index))->number = OP_add_int;
    Node *guard = copy_with(graph, nodes, first, NODE_GUARD, index, first->inputs[1]);
    guard->number = first->number;
    guard->test = first->test;
    guard->state = first->state;
}

static void join_checks(Graph *graph, Node *const *start, Node *const *end, NodeList *nodes) {
    Group groups[GROUP_LIMIT];
    unsigned count = find_groups(start, end, groups);
    for (Node *const *node = start; node < end; node++) {
        const Group *group = is_range_check(*node) ? group_of(groups, count, *node) : NULL;
        if (!group || group->count <= (group->base ? 2 : 1)) {
            *APPEND(graph, *nodes) = *node;
        } else if (*node == group->first) {
            if (group->base)
                add_check(graph, nodes, group, group->least);
            add_check(graph, nodes, group, group->greatest);
        }
    }
}

// A branch that has become a guard may be what keeps the later indexes in range, so no check moves above one.
static void join_in_block(Graph *graph, Block *block) {
    NodeList nodes = {0};
    Node *const *start = block->nodes.items;
    FOR_EACH (node, block->nodes)
        if (node == block_last(block) || (node->kind == NODE_GUARD && node->number == SAFEPOINT_UNEXPECTED)) {
            join_checks(graph, start, node_cursor + 1, &nodes);
            start = node_cursor + 1;
        }
    block->nodes = nodes;
}

void join_neighbour_checks(Graph *graph) {
    FOR_EACH (block, graph->blocks) {
        unsigned checks = 0;
        FOR_EACH (node, block->nodes)
            checks += is_range_check(node);
        if (checks > 1)
            join_in_block(graph, block);
    }
}
