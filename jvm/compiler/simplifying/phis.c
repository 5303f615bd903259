// Removes phis that choose nothing, and finds what holds for all the inputs of the others.
#include "jvm/compiler/simplifying/simplifier.h"

// NULL unless all inputs but the phi itself are one node.
static Node *sole_input(Node *phi) {
    Node *sole = NULL;
    node_update_inputs(phi);
    for (unsigned i = 0; i < phi->input_count; i++) {
        Node *input = phi->inputs[i];
        if (input != phi && sole && input != sole)
            return NULL;
        sole = input == phi ? sole : input;
    }
    return sole;
}

bool phis_remove_redundant(Block *block) {
    uint32_t kept = 0;
    FOR_EACH (phi, block->phis)
        if (!(phi->replacement = sole_input(phi)))
            block->phis.items[kept++] = phi;
    bool has_changed = kept != block->phis.count;
    block->phis.count = kept;
    return has_changed;
}

void phis_remove_all_redundant(Graph *graph) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH (block, graph->blocks)
            has_changed |= phis_remove_redundant(block);
    }
}

bool phi_narrow_facts(Node *phi) {
    bool was_non_null = phi->is_non_null;
    const Class *old_class = phi->exact_class;
    for (unsigned i = 0; i < phi->input_count; i++) {
        phi->is_non_null &= phi->inputs[i]->is_non_null;
        if (node_exact_class(phi->inputs[i]) != phi->exact_class)
            phi->exact_class = NULL;
    }
    return phi->is_non_null != was_non_null || phi->exact_class != old_class;
}

void phi_assume_facts(Node *phi) {
    unsigned first = 0;
    while (is_back_edge(phi->block->predecessors.items[first], phi->block))
        first++;
    phi->is_non_null = phi->inputs[first]->is_non_null;
    phi->exact_class = node_exact_class(phi->inputs[first]);
}

// By induction: what enters a loop holds in it, unless a round shows otherwise.
void phis_find_facts(Graph *graph) {
    NodeList phis = {0};
    FOR_EACH (block, graph->blocks)
        FOR_EACH (phi, block->phis)
            if (phi->type == TYPE_REFERENCE)
                phi_assume_facts(*APPEND(graph, phis) = phi);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FOR_EACH (phi, phis)
            has_changed |= phi_narrow_facts(phi);
    }
}
