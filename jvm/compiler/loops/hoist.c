// Moves what is the same in every round to the front of the loop, even from behind a branch.
//
// A load has no tie to the checks that make it safe. So it takes its own tests for null and range along, and
// stays if the loop still asks what its object is.
#include "jvm/compiler/loops/loops.h"

enum { RARE = 8 }; // rounds for each time that a block runs

typedef struct {
    const Loop *loop;
    uint64_t writes;    // see memory_writes
    NodeList doubted;   // objects that a test in the loop has asked about
    bool *is_selective; // by block: it runs either in every round of a loop or in none
    bool has_hoisted;
} Hoisting;

static bool has_invariant_inputs(const Loop *loop, const Node *node) {
    for (unsigned i = 0; i < node->input_count; i++)
        if (!loop_is_invariant(loop->header, node->inputs[i]))
            return false;
    return node->input_count > 0;
}

static void doubt(Hoisting *hoisting, Node *value) {
    if (value->type == TYPE_REFERENCE && loop_is_invariant(hoisting->loop->header, value))
        *APPEND(hoisting->loop->graph, hoisting->doubted) = value;
    bool is_about_class = value->kind == NODE_CLASS_OF || value->kind == NODE_METADATA ||
                          value->kind == NODE_IS_SUBTYPE || value->kind == NODE_TEST ||
                          (value->kind == NODE_BINARY && value->inputs[0]->kind == NODE_IS_SUBTYPE);
    for (unsigned i = 0; is_about_class && i < value->input_count; i++)
        doubt(hoisting, value->inputs[i]);
}

static bool is_doubted(const Hoisting *hoisting, const Node *object) {
    FOR_EACH (doubted, hoisting->doubted)
        if (doubted == object)
            return true;
    return false;
}

static bool reads_object(const Node *node) {
    return node->kind == NODE_LOAD_FIELD || node->kind == NODE_LOAD_ELEMENT ||
           node->kind == NODE_ARRAY_LENGTH || (node->kind == NODE_CLASS_OF && node->input_count == 1);
}

static bool cannot_fail(const Node *node) {
    switch (node->kind) {
    case NODE_UNARY:
    case NODE_BINARY: return !(operation_traits((Operation)node->number) & SAFEPOINT); // division
    case NODE_METADATA: return node_is_constant(node->inputs[0]) || node->inputs[0]->kind == NODE_CLASS_OF;
    case NODE_CLASS_OF: return node->input_count == 2;
    case NODE_IS_SUBTYPE: return node_is_constant(node->inputs[1]);
    case NODE_REINTERPRET:
    case NODE_TEST: return true;
    default: return false;
    }
}

static bool can_leave(const Hoisting *hoisting, const Node *node) {
    bool is_guess = node->kind == NODE_GUARD || reads_object(node);
    if (!(is_guess || cannot_fail(node)) || !has_invariant_inputs(hoisting->loop, node))
        return false;
    if (is_guess && hoisting->is_selective[node->block->index])
        return false;
    return !reads_object(node) ||
           !(is_doubted(hoisting, node->inputs[0]) || memory_reads(node) & hoisting->writes);
}

static void hoist(const Loop *loop, Node *node) {
    Node *object = node->inputs[0];
    if (reads_object(node))
        loop_guess(loop, (Test){EQUAL, true}, object,
                   graph_constant(loop->graph, TYPE_REFERENCE, VALUE_VOID));
    if (node->kind == NODE_LOAD_ELEMENT)
        loop_guess(loop, (Test){BELOW, false}, node->inputs[1],
                   loop_compute(loop, NODE_ARRAY_LENGTH, TYPE_INT, 0, object, NULL));
    loop_prepend(loop, node);
}

static bool is_selective(const Hoisting *hoisting, const Block *block) {
    if (block == hoisting->loop->header)
        return false;
    const Node *last = block_last(block->dominator);
    return hoisting->is_selective[block->dominator->index] ||
           (block->predecessors.count == 1 && last->kind != NODE_JUMP &&
            has_invariant_inputs(hoisting->loop, last));
}

static void hoist_from(Hoisting *hoisting, Block *block) {
    const Block *header = hoisting->loop->header;
    bool is_worthwhile = block->loop == header && block->frequency * RARE >= header->frequency;
    hoisting->is_selective[block->index] = is_selective(hoisting, block);
    uint32_t kept = 0;
    FOR_EACH (node, block->nodes) {
        if (is_worthwhile && can_leave(hoisting, node)) {
            hoist(hoisting->loop, node);
            hoisting->has_hoisted = true;
            continue;
        }
        block->nodes.items[kept++] = node;
        for (unsigned i = 0; (node->kind == NODE_GUARD || node->kind == NODE_BRANCH) && i < 2; i++)
            doubt(hoisting, node->inputs[i]);
    }
    block->nodes.count = kept;
}

bool hoist_invariants(const Loop *loop) {
    Hoisting hoisting = {loop, .is_selective = SCRATCH(loop->graph, bool, loop->graph->blocks.count)};
    FOR_EACH_IN_LOOP (block, loop->graph, loop->header)
        FOR_EACH (node, block->nodes)
            hoisting.writes |= memory_writes(node);
    FOR_EACH_IN_LOOP (block, loop->graph, loop->header)
        hoist_from(&hoisting, block);
    return hoisting.has_hoisted;
}
