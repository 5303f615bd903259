// Gathers the records of finished code, and puts the code into the cache.
#include "jvm/compiler/code_cache.h"
#include "jvm/compiler/hierarchy.h"
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/interpreter/handlers.h"

#include <stdlib.h>
#include <string.h>

// Each new compilation of the same code must be earned by this many times more deoptimisations.
enum { FIRST_SURPRISES = 4, SURPRISE_GROWTH_SHIFT = 2, SURPRISE_GROWTH_LIMIT = 8 };

static void *append_copy(char **end, const void *items, size_t size) {
    void *start = *end;
    *end += size;
    return size ? memcpy(start, items, size) : start;
}

#define SIZE_OF(vector) ((vector).count * sizeof *(vector).items)
#define APPEND_COPY(end, vector) append_copy(end, (vector).items, SIZE_OF(vector))

// One allocation holds it all, the parts with the largest alignment first.
static CompiledCode *make_records(Generator *generator) {
    size_t size = sizeof(CompiledCode) + generator->detours.count * sizeof(Detour) +
                  SIZE_OF(generator->constants) + SIZE_OF(generator->locations) +
                  SIZE_OF(generator->safepoints) + SIZE_OF(generator->reference_words);
    CompiledCode *code = scratch_require(&generator->graph->scratch, calloc(1, size));
    char *end = (char *)(code + 1);
    const Assembler *assembler = &generator->assembler;
    code->detours = (Detour *)end;
    FOR_EACH (planned, generator->detours) {
        Detour detour = {planned.method, assembler_offset(assembler, planned.from),
                         assembler_label_offset(assembler, planned.to)};
        append_copy(&end, &detour, sizeof detour);
    }
    code->detour_count = generator->detours.count;
    code->constants = APPEND_COPY(&end, generator->constants);
    code->locations = APPEND_COPY(&end, generator->locations);
    code->safepoints = (Safepoint *)end;
    for (Section section = SECTION_HOT; section < SECTION_COUNT; section++)
        for (uint32_t i = 0; i < generator->safepoints.count; i++)
            if (generator->return_addresses.items[i].section == section) {
                generator->safepoints.items[i].return_offset =
                    assembler_offset(&generator->assembler, generator->return_addresses.items[i]);
                append_copy(&end, &generator->safepoints.items[i], sizeof(Safepoint));
            }
    code->safepoint_count = generator->safepoints.count;
    code->reference_words = APPEND_COPY(&end, generator->reference_words);
    return code;
}

CompiledCode *install_code(Generator *generator) {
    Graph *graph = generator->graph;
    const Code *source = graph->code;
    uint32_t size = assembler_lay_out(&generator->assembler);
    CompiledCode *code = make_records(generator);
    code->entry = (Instruction){handle_compiled, .compiled = code};
    code->source = source;
    code->loader = source->scopes[0].method->holder->loader;
    code->loop = graph->counter == source->instructions ? NULL : graph->counter;
    code->size = size;
    code->frame_slots = generator->frame_slots;
    code->surprises_left = FIRST_SURPRISES
                           << SURPRISE_GROWTH_SHIFT * MIN(source->replacement_count, SURPRISE_GROWTH_LIMIT);
    code->start = code_cache_allocate(code, code->size);
    if (!code->start) {
        code_cache_sweep();
        code->start = code_cache_allocate(code, code->size);
    }
    if (!code->start) {
        free(code);
        graph_refuse(graph, "the code cache is full");
    }
    assembler_copy_to(&generator->assembler, code->start);
    hierarchy_adopt(code);
    return code;
}
