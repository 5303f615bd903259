// The types in an interpreted frame, for compiled code that takes it over in a loop.
#include "jvm/compiler/ir.h"

#include <string.h>

typedef struct {
    uint32_t from;          // plus one; zero until it is reached
    const Catcher *catcher; // NULL unless it is by an exception
} Arrival;

static Arrival *find_paths(Graph *graph) {
    Arrival *arrivals = SCRATCH(graph, Arrival, graph->code->instruction_count);
    VECTOR(uint32_t) work = {0};
    *APPEND(graph, work) = 0;
    while (work.count) {
        uint32_t index = work.items[--work.count];
        uint32_t ordinary = source_successor_count(graph, index);
        for (uint32_t i = 0; i < ordinary + graph->source[index].catcher_count; i++) {
            const Catcher *catcher = i < ordinary ? NULL : &graph->source[index].catchers[i - ordinary];
            uint32_t next = catcher ? catcher->instruction : source_successor(graph, index, i);
            if (!arrivals[next].from) {
                arrivals[next] = (Arrival){index + 1, catcher};
                *APPEND(graph, work) = next;
            }
        }
    }
    return arrivals;
}

// Verification has made sure that a live slot has the same type on every path, so any one path tells it.
BasicType *source_slot_types(Graph *graph, uint32_t index) {
    const Code *code = graph->code;
    const Arrival *arrivals = find_paths(graph);
    BasicType *types = memset(SCRATCH(graph, BasicType, code->frame_size), TYPE_VOID, code->frame_size);
    for (; index != 0; index = arrivals[index].from - 1) {
        if (!arrivals[index].from)
            graph_refuse(graph, "the loop cannot be reached");
        const SourceInstruction *source = &graph->source[arrivals[index].from - 1];
        const Catcher *catcher = arrivals[index].catcher;
        BasicType *type = catcher                      ? &types[catcher->slot]
                          : source_writes_slot(source) ? &types[source->instruction.a]
                                                       : NULL;
        if (type && *type == TYPE_VOID)
            *type = catcher ? TYPE_REFERENCE : source->type;
    }
    for (unsigned slot = 0; slot < code->frame_size; slot++)
        if (types[slot] == TYPE_VOID)
            types[slot] = graph->parameter_types[slot];
    return types;
}
