// Partial escape: an object that only some paths need is made on those, as a key is when a map lacks it.
#include "jvm/compiler/objects/escape.h"

// The object at a place. Where paths meet that disagree on it, nothing may ask for it any more.
typedef struct {
    const Node *made_before; // NULL while it is only fields
    bool is_ambiguous;
} Existence;

typedef struct {
    const Escapes *escapes;
    const Node *member;
    Existence *after; // by block
    Existence now;
} Paths;

static void enter_block(Paths *paths, const Block *block) {
    paths->now = block == paths->member->block ? (Existence){0} : paths->after[block->dominator->index];
    FOR_EACH (predecessor, block->predecessors) {
        if (block == paths->member->block || is_back_edge(predecessor, block))
            continue;
        Existence before = paths->after[predecessor->index];
        paths->now.is_ambiguous |= before.is_ambiguous || before.made_before != paths->now.made_before;
    }
}

// It must be made only once, and an OutOfMemoryError must simply leave the method from there.
static bool make_before(Paths *paths, const Node *user) {
    if (paths->now.made_before)
        return true;
    paths->now.made_before = user;
    const Block *loop = user->block->loop;
    return (!loop || loop_contains(loop, paths->member->block)) &&
           !source_is_protected(paths->escapes->graph, user->instruction);
}

static bool follow_block(Paths *paths, const Block *block) {
    const Escapes *escapes = paths->escapes;
    const Node *member = paths->member;
    enter_block(paths, block);
    FOR_EACH (node, block->nodes)
        if (paths->now.is_ambiguous ? node_mentions(node, member)
                                    : escape_needs_object(escapes, node, member) && !make_before(paths, node))
            return false;
    if (escape_flows_to_phi(escapes, block, member, false) &&
        (paths->now.is_ambiguous || !make_before(paths, block_last(block))))
        return false;
    paths->after[block->index] = paths->now;
    return !(paths->now.is_ambiguous || paths->now.made_before) ||
           !escape_flows_to_phi(escapes, block, member, true);
}

bool escape_can_defer(const Escapes *escapes, const Node *member) {
    Graph *graph = escapes->graph;
    Paths paths = {escapes, member, .after = SCRATCH(graph, Existence, graph->blocks.count)};
    FOR_EACH (block, graph->blocks)
        if (block_dominates(member->block, block) && !follow_block(&paths, block))
            return false;
    return true;
}
