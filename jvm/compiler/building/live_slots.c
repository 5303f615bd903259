// Which slots of the frame each instruction of the register code, or a later one, reads.
#include "jvm/compiler/passes.h"

static void add_reads(const Graph *graph, const SourceInstruction *source, uint32_t *live) {
    const Instruction *instruction = &source->instruction;
    Operation operation = source->operation;
    unsigned traits =
        operation == OP_return_value && source->type == TYPE_VOID ? 0 : operation_traits(operation);
    const uint16_t operands[] = {instruction->a, instruction->b, instruction->c, instruction->d,
                                 instruction->e};
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        if (traits & READS_A << MIN(i, 3))
            bit_set(live, operands[i]);
    for (unsigned i = 0; operation_is_call(operation) &&
                         i < (operation_shape(operation) == SHAPE_RANGE ? instruction->c : 4U);
         i++)
        if (call_argument(instruction, operation_shape(operation), i) != NO_SLOT)
            bit_set(live, call_argument(instruction, operation_shape(operation), i));
    for (unsigned i = 0; operation == OP_new_multi_array && i < instruction->c; i++)
        bit_set(live, instruction->b + i);
    const Method *method = graph->code->scopes[0].method;
    for (unsigned i = 0;
         (operation == OP_call_builtin || operation == OP_try_intrinsic) && i < method->argument_slots; i++)
        if (graph->parameter_types[i] != TYPE_VOID)
            bit_set(live, i);
}

// A handler finds the exception in a slot, so what was there does not reach it.
static void add_live_on_throw(const Graph *graph, uint32_t index, uint32_t *live) {
    const Code *code = graph->code;
    const SourceInstruction *source = &graph->source[index];
    for (unsigned i = 0; i < source->catcher_count; i++) {
        Catcher catcher = source->catchers[i];
        for (uint32_t word = 0; word < code_map_words(code->frame_size); word++)
            live[word] |= graph->source[catcher.instruction].live[word] &
                          ~(word == catcher.slot / 32 ? 1U << catcher.slot % 32 : 0);
    }
    if (source->holds_lock)
        FOR_EACH_SCOPE (walk, code, &code->infos[index])
            if (scope_walk_holds_lock(walk))
                bit_set(live, walk.scope->stack_base - 1U);
}

const uint32_t *source_live_on_throw(Graph *graph, uint32_t index) {
    if (!graph->source[index].catcher_count && !graph->source[index].holds_lock)
        return NULL;
    uint32_t *live = SCRATCH(graph, uint32_t, code_map_words(graph->code->frame_size));
    add_live_on_throw(graph, index, live);
    return live;
}

// Returns whether it found more.
static bool update_liveness(const Graph *graph, uint32_t index, uint32_t *restrict live) {
    const SourceInstruction *source = &graph->source[index];
    uint32_t words = code_map_words(graph->code->frame_size);
    for (uint32_t i = 0, count = source_successor_count(graph, index); i < count; i++) {
        const uint32_t *after = graph->source[source_successor(graph, index, i)].live;
        for (uint32_t word = 0; word < words; word++)
            live[word] |= after[word];
    }
    if (source_writes_slot(source))
        bit_clear(live, source->instruction.a);
    add_reads(graph, source, live);
    add_live_on_throw(graph, index, live);
    uint32_t news = 0;
    for (uint32_t word = 0; word < words; word++) {
        news |= live[word] ^ source->live[word];
        source->live[word] = live[word];
        live[word] = 0;
    }
    return news;
}

static void add_edge(Graph *graph, uint32_t from, uint32_t to, const Catcher *catcher) {
    SourceEdge *edge = SCRATCH(graph, SourceEdge, 1);
    *edge = (SourceEdge){from, catcher, graph->source[to].arrivals};
    graph->source[to].arrivals = edge;
}

static void find_edges(Graph *graph) {
    for (uint32_t index = 0; index < graph->code->instruction_count; index++) {
        const SourceInstruction *source = &graph->source[index];
        for (uint32_t i = 0;
             operation_traits(source->operation) & (JUMPS | ENDS) && i < source_successor_count(graph, index);
             i++)
            add_edge(graph, index, source_successor(graph, index, i), NULL);
        for (const Catcher *catcher = source->catchers; catcher < source->catchers + source->catcher_count;
             catcher++)
            add_edge(graph, index, catcher->instruction, catcher);
    }
}

// Each pass goes backward over the instructions whose successors have changed.
void find_live_slots(Graph *graph) {
    uint32_t count = graph->code->instruction_count;
    size_t words = code_map_words(graph->code->frame_size);
    uint32_t *sets = SCRATCH(graph, uint32_t, (count + 1) * words);
    bool *is_current = SCRATCH(graph, bool, count);
    find_edges(graph);
    for (uint32_t i = 0; i < count; i++)
        graph->source[i].live = sets + i * words;
    for (uint32_t end = count; end;) {
        uint32_t index = end;
        for (end = 0; index-- > 0;) {
            bool has_changed = !is_current[index] && update_liveness(graph, index, sets + count * words);
            is_current[index] = true;
            if (has_changed && index)
                is_current[index - 1] = false;
            for (const SourceEdge *edge = has_changed ? graph->source[index].arrivals : NULL; edge;
                 edge = edge->next) {
                is_current[edge->from] = false;
                end = edge->from >= index ? MAX(end, edge->from + 1) : end;
            }
        }
    }
}
