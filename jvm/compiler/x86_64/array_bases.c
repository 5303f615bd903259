// An address can scale only one register, so that of an element needs the array's own address to be computed
// first. A loop whose only safepoint is its poll has that done in front of it, and the poll does it again.
#include "jvm/compiler/x86_64/generator.h"

// The runtime's help with an operation or a barrier never collects, and a guard that fails does not come
// back.
bool cannot_reach_safepoint(const Node *node) {
    switch (node->kind) {
    case NODE_UNARY ... NODE_SELECT:
    case NODE_RETYPE:
    case NODE_AND_NOT:
    case NODE_METADATA:
    case NODE_CLASS_OF:
    case NODE_IS_SUBTYPE:
    case NODE_ARRAY_LENGTH:
    case NODE_LOAD_FIELD ... NODE_STORE_RAW:
    case NODE_GUARD:
    case NODE_JUMP ... NODE_SWITCH: return true;
    default: return false;
    }
}

// NULL unless the loop is entered by one edge, and has no other safepoint than its poll.
static Block *quiet_loop_entry(const Graph *graph, const Block *header) {
    Block *entry = NULL;
    FOR_EACH (predecessor, header->predecessors) {
        if (!is_back_edge(predecessor, header) && entry)
            return NULL;
        entry = is_back_edge(predecessor, header) ? entry : predecessor;
    }
    FOR_EACH_IN_LOOP (block, graph, header)
        FOR_EACH (node, block->nodes)
            if (!cannot_reach_safepoint(node) && node != header->nodes.items[0])
                return NULL;
    return entry;
}

static bool scales_its_array(const Node *node) {
    return (node->kind == NODE_LOAD_ELEMENT || node->kind == NODE_STORE_ELEMENT) &&
           type_size(node->memory_type) > 1 && !node_is_constant(node->inputs[0]) &&
           !node_is_constant(node->inputs[1]);
}

static Node *base_of(Graph *graph, NodeList *bases, Block *entry, Node *array) {
    FOR_EACH (base, *bases)
        if (base->inputs[0] == array)
            return base;
    return *APPEND(graph, *bases) =
               block_add_before_end(graph, entry, node_new(graph, NODE_ARRAY_BASE, TYPE_LONG, 1, &array));
}

static void find_in_loop(Graph *graph, const Block *header, Block *entry) {
    NodeList bases = {0};
    FOR_EACH_IN_LOOP (block, graph, header)
        FOR_EACH (node, block->nodes)
            if (!block->is_cold && scales_its_array(node) && loop_is_invariant(header, node->inputs[0]))
                node->inputs[0] = base_of(graph, &bases, entry, node->inputs[0]);
}

void find_array_bases(Graph *graph) {
    FOR_EACH (block, graph->blocks) {
        Block *entry = block_is_loop_header(block) && !block->is_cold ? quiet_loop_entry(graph, block) : NULL;
        if (entry)
            find_in_loop(graph, block, entry);
    }
}

void emit_array_base(Generator *generator, Node *node) {
    emit_simple(generator, node, X86_LEA | WIDE, in_object(use_register(generator, node->inputs[0]), 0));
}

void refresh_array_bases(Generator *generator) {
    Assembler *assembler = &generator->assembler;
    FOR_EACH_BIT (id, generator->live, generator->words) {
        const Node *base = generator->values.items[id];
        if (base->kind != NODE_ARRAY_BASE)
            continue;
        emit_move(generator, in_register(RAX), base->inputs[0]);
        assemble(assembler, X86_LEA | WIDE, RAX, in_object(RAX, 0));
        assemble_move(assembler, place_of(generator, base), in_register(RAX));
        if (plan_of(generator, base)->is_spilled)
            assemble_move(assembler, frame_word(plan_of(generator, base)->word), in_register(RAX));
    }
}
