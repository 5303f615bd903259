// What is in an interpreted frame, for compiled code that takes it over in a loop.
#include "jvm/compiler/passes.h"

// A search backward for the instructions that may have been the last to write a slot.
typedef struct {
    Graph *graph;
    uint32_t slot;
    bool *is_seen; // by instruction
    VECTOR(uint32_t) work;
    SlotOrigin origin;
} Search;

static void note_origin(Search *search, BasicType type, const SourceInstruction *writer) {
    bool is_constant = writer && writer->operation == OP_constant;
    Node *constant = is_constant ? graph_constant(search->graph, type, writer->instruction.wide) : NULL;
    bool agrees = search->origin.type == TYPE_VOID || search->origin.constant == constant;
    search->origin = (SlotOrigin){type, agrees ? constant : NULL};
}

static void search_before(Search *search, uint32_t index) {
    if (!search->is_seen[index]) {
        search->is_seen[index] = true;
        *APPEND(search->graph, search->work) = index;
    }
}

static void search_after(Search *search, uint32_t index) {
    const SourceInstruction *source = &search->graph->source[index];
    if (source_writes_slot(source) && source->instruction.a == search->slot)
        note_origin(search, source->type, source);
    else
        search_before(search, index);
}

// An instruction that throws has written nothing.
static void follow_edges_to(Search *search, uint32_t index) {
    const Graph *graph = search->graph;
    if (index == 0)
        note_origin(search, graph->parameter_types[search->slot], NULL);
    else if (!(operation_traits(graph->source[index - 1].operation) & ENDS))
        search_after(search, index - 1);
    for (const SourceEdge *edge = graph->source[index].arrivals; edge; edge = edge->next)
        if (edge->catcher && edge->catcher->slot == search->slot)
            note_origin(search, TYPE_REFERENCE, NULL);
        else
            search_before(search, edge->from);
}

// Verification has made sure that a live slot has the same type on every path.
SlotOrigin source_slot_origin(Graph *graph, uint32_t index, uint32_t slot) {
    Search search = {graph, slot, SCRATCH(graph, bool, graph->code->instruction_count),
                     .origin.type = TYPE_VOID};
    for (search_before(&search, index); search.work.count;)
        follow_edges_to(&search, search.work.items[--search.work.count]);
    if (search.origin.type == TYPE_VOID)
        graph_refuse(graph, "the loop cannot be reached");
    return search.origin;
}
