// Objects that meet at a phi, as a loop's accumulator does with its next value. The phi stands for one more
// object, which takes over the fields of whichever arrives. That is sound if none of them is seen again.
#include "jvm/compiler/objects/escape.h"

static bool block_mentions(const Block *block, const Node *value) {
    FOR_EACH (node, block->nodes)
        if (node_mentions(node, value))
            return true;
    FOR_EACH (successor, block->successors)
        FOR_EACH (phi, successor->phis)
            if (phi_input_from(phi, block) == value)
                return true;
    return false;
}

static bool is_live_at(Graph *graph, const Node *value, Block *start) {
    if (!block_dominates(value->block, start))
        return false;
    bool *is_seen = SCRATCH(graph, bool, graph->blocks.count);
    BlockList work = {0};
    for (*APPEND(graph, work) = start; work.count;) {
        const Block *block = work.items[--work.count];
        if (is_seen[block->index] || block == value->block || !block_dominates(value->block, block))
            continue;
        if (block_mentions(block, value))
            return true;
        is_seen[block->index] = true;
        FOR_EACH (successor, block->successors)
            *APPEND(graph, work) = successor;
    }
    return false;
}

static bool goes_to_another_phi(const Node *phi, unsigned input) {
    FOR_EACH (other, phi->block->phis)
        if (other != phi && other->inputs[input] == phi->inputs[input])
            return true;
    return false;
}

static bool takes_over_its_inputs(Graph *graph, const Node *phi) {
    for (unsigned i = 0; i < phi->input_count; i++)
        if (goes_to_another_phi(phi, i) || is_live_at(graph, phi->inputs[i], phi->block))
            return false;
    return true;
}

static bool has_only_members(const Escapes *escapes, const Node *phi) {
    for (unsigned i = 0; i < phi->input_count; i++)
        if (!candidate_of(escapes, phi->inputs[i]) || phi->inputs[i]->kind == NODE_NEW_ARRAY)
            return false;
    return true;
}

// Phis can be each other's inputs, so all are members until shown otherwise.
static void drop_phis_of_others(Escapes *escapes, NodeList phis) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH (phi, phis)
            if (escapes->candidates[phi->id] && !has_only_members(escapes, phi)) {
                escapes->candidates[phi->id] = NULL;
                has_changed = true;
            }
    }
}

static void join(Candidate *first, Candidate *second) {
    if (first == second)
        return;
    Candidate *kept = first->allocation ? first : second, *merged = first->allocation ? second : first;
    merged->merged_into = kept;
    kept->is_pinned |=
        merged->is_pinned || (merged->allocation && merged->allocation->kind != kept->allocation->kind);
}

void escape_join_at_phis(Escapes *escapes) {
    Graph *graph = escapes->graph;
    NodeList phis = {0};
    FOR_EACH (block, graph->blocks)
        FOR_EACH (phi, block->phis)
            if (phi->exact_class)
                escapes->candidates[(*APPEND(graph, phis) = phi)->id] = SCRATCH(graph, Candidate, 1);
    drop_phis_of_others(escapes, phis);
    FOR_EACH (phi, phis)
        if (escapes->candidates[phi->id] && !takes_over_its_inputs(graph, phi))
            escapes->candidates[phi->id] = NULL;
    drop_phis_of_others(escapes, phis);
    FOR_EACH (phi, phis)
        for (unsigned i = 0; escapes->candidates[phi->id] && i < phi->input_count; i++)
            join(candidate_of(escapes, phi), candidate_of(escapes, phi->inputs[i]));
}
