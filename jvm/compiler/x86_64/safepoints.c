// Calls out of compiled code, and the records that collectors and deoptimisation read there.
#include "jvm/compiler/code_cache.h"
#include "jvm/compiler/x86_64/generator.h"
#include "jvm/interpreter/handlers.h"

#include <stdlib.h>
#include <string.h>

// Each new compilation of the same code must be earned by this many times more deoptimisations.
enum { FIRST_SURPRISES = 4, SURPRISE_GROWTH_SHIFT = 2, SURPRISE_GROWTH_LIMIT = 8 };

CodeLabel begin_slow_path(Generator *generator) {
    Assembler *assembler = &generator->assembler;
    CodeLabel label = assembler_new_label(assembler);
    assembler->section = SECTION_SLOW_PATHS;
    assembler_bind(assembler, label);
    return label;
}

void end_slow_path(Generator *generator, CodeLabel resume) {
    if (resume)
        assemble_jump(&generator->assembler, ALWAYS, resume);
    generator->assembler.section = generator->block->is_cold ? SECTION_COLD : SECTION_HOT;
}

static Safepoint *add_safepoint(Generator *generator, SafepointKind kind, uint32_t instruction,
                                uint32_t list_start) {
    *APPEND(generator->graph, generator->return_addresses) = assembler_position(&generator->assembler);
    Safepoint *safepoint = APPEND(generator->graph, generator->safepoints);
    *safepoint = (Safepoint){.list_start = list_start, .instruction = instruction, .kind = kind};
    return safepoint;
}

// The poll on a back edge comes before the header has stored its phis from their registers.
static bool is_in_frame(const Generator *generator, const Node *value) {
    const ValuePlan *plan = plan_of(generator, value);
    bool is_unstored = value->kind == NODE_PHI && value->block == generator->block &&
                       plan->reg != NO_REGISTER && generator->is_at_back_edge;
    return plan->is_spilled && !is_unstored;
}

void record_call(Generator *generator, SafepointKind kind, uint32_t instruction, const Node *builtin) {
    if (!generator->is_final_walk)
        return;
    Graph *graph = generator->graph;
    Safepoint *safepoint = add_safepoint(generator, kind, instruction, generator->reference_words.count);
    FOR_EACH_BIT(id, generator->live, generator->words) {
        const Node *value = generator->values.items[id];
        const ValuePlan *plan = &generator->plans[id];
        if (value->type != TYPE_REFERENCE)
            continue;
        if (plan->reg != NO_REGISTER)
            safepoint->reference_registers |= 1U << plan->reg;
        if (is_in_frame(generator, value))
            *APPEND(graph, generator->reference_words) = (uint16_t)plan->word;
    }
    for (unsigned i = 0; builtin && i < builtin->input_count; i++)
        if (builtin->inputs[i] && builtin->inputs[i]->type == TYPE_REFERENCE)
            *APPEND(graph, generator->reference_words) = (uint16_t)(FRAME_HEADER_SLOTS + i);
    safepoint->list_length = (uint16_t)(generator->reference_words.count - safepoint->list_start);
}

void emit_runtime_call(Generator *generator, const Node *node, RuntimeFunction function, unsigned first) {
    for (unsigned i = 0; i < node->input_count; i++)
        emit_move(generator, thread_argument(first + i), node->inputs[i]);
    assemble_constant(&generator->assembler, RAX, (uintptr_t)function);
    assemble_call(&generator->assembler, stubs.call_runtime);
    record_call(generator, SAFEPOINT_RUNTIME_CALL, node->instruction, NULL);
}

typedef struct {
    Generator *generator;
    uint32_t list_start;
    VECTOR(int64_t) objects; // by place in the list: the allocation that a NEW_OBJECT stands for
} Description;

static ValueLocation locate(Description *description, const Node *value) {
    Generator *generator = description->generator;
    if (node_is_constant(value)) {
        *APPEND(generator->graph, generator->constants) = value_long(value->number);
        return (ValueLocation){.whereabouts = IN_CONSTANTS, .index = generator->constants.count - 1};
    }
    if (value->kind != NODE_OBJECT) {
        const ValuePlan *plan = plan_of(generator, value);
        return plan->reg != NO_REGISTER ? (ValueLocation){.whereabouts = IN_REGISTER, .index = plan->reg}
                                        : (ValueLocation){.whereabouts = IN_FRAME, .index = plan->word};
    }
    uint32_t place = generator->locations.count - description->list_start;
    for (uint32_t i = 0; i < description->objects.count; i++)
        if (description->objects.items[i] == value->number)
            return (ValueLocation){.whereabouts = SAME_OBJECT, .index = i};
    while (description->objects.count <= place)
        *APPEND(generator->graph, description->objects) = -1;
    description->objects.items[place] = value->number;
    uint16_t field_count = value->input_count - 1;
    return (ValueLocation){.whereabouts = NEW_OBJECT,
                           .field_count = field_count,
                           .index = (uint32_t)value->inputs[field_count]->number};
}

static void describe(Description *description, const Node *value, uint16_t destination, BasicType type) {
    ValueLocation location = locate(description, value);
    location.destination = destination;
    location.type = type;
    *APPEND(description->generator->graph, description->generator->locations) = location;
    for (unsigned i = 0; i < location.field_count; i++)
        describe(description, value->inputs[i], value->fields[i].offset, value->fields[i].type);
}

// Neighbouring checks mostly find their values in the same places.
static void share_list(Generator *generator, Safepoint *safepoint) {
    const ValueLocation *list = generator->locations.items + safepoint->list_start;
    if (safepoint->list_length == 0 || safepoint->list_start < safepoint->list_length ||
        memcmp(list - safepoint->list_length, list, safepoint->list_length * sizeof *list) != 0)
        return;
    generator->locations.count -= safepoint->list_length;
    safepoint->list_start -= safepoint->list_length;
}

void emit_deoptimization(Generator *generator, const Node *node, SafepointKind kind) {
    assemble_call(&generator->assembler, stubs.deoptimize);
    if (!generator->is_final_walk)
        return;
    Description description = {generator, .list_start = generator->locations.count};
    for (unsigned i = 0; i < node->state->count; i++)
        describe(&description, node->state->values[i], node->state->slots[i], node->state->values[i]->type);
    Safepoint *safepoint = add_safepoint(generator, kind, node->instruction, description.list_start);
    if (generator->locations.count - description.list_start > COMPILED_FRAME_SLOT_LIMIT)
        graph_refuse(generator->graph, "too large");
    safepoint->list_length = (uint16_t)(generator->locations.count - description.list_start);
    share_list(generator, safepoint);
}

void emit_throw(Generator *generator, const Node *node) {
    if (node->state)
        emit_deoptimization(generator, node, SAFEPOINT_FAILED_CHECK);
    else
        assemble_jump(&generator->assembler, ALWAYS, generator->unwind);
}

void emit_throw_if_pending(Generator *generator, const Node *node) {
    Assembler *assembler = &generator->assembler;
    if (!node->state)
        return assemble_jump(assembler, IF_CARRY, generator->unwind);
    if (assembler->section == SECTION_SLOW_PATHS) {
        CodeLabel no_exception = assembler_new_label(assembler);
        assemble_jump(assembler, IF_CARRY ^ 1, no_exception);
        emit_throw(generator, node);
        return assembler_bind(assembler, no_exception);
    }
    CodeLabel slow = begin_slow_path(generator);
    emit_throw(generator, node);
    end_slow_path(generator, 0);
    assemble_jump(assembler, IF_CARRY, slow);
}

// Clears the carry flag, even for an empty frame.
void emit_epilogue(Generator *generator) {
    assemble_arithmetic(&generator->assembler, X86_ADD | WIDE, in_register(RSP),
                        (int32_t)(generator->frame_slots * sizeof(Value)));
}

static void *append_copy(char **end, const void *items, size_t size) {
    void *start = *end;
    *end += size;
    return size ? memcpy(start, items, size) : start;
}

#define SIZE_OF(vector) ((vector).count * sizeof *(vector).items)
#define APPEND_COPY(end, vector) append_copy(end, (vector).items, SIZE_OF(vector))

// One allocation holds it all, the parts with the largest alignment first.
static CompiledCode *make_records(Generator *generator) {
    size_t size = sizeof(CompiledCode) + SIZE_OF(generator->constants) + SIZE_OF(generator->locations) +
                  SIZE_OF(generator->safepoints) + SIZE_OF(generator->reference_words);
    CompiledCode *code = scratch_require(&generator->graph->scratch, calloc(1, size));
    char *end = (char *)(code + 1);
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
    Code *source = (Code *)graph->code;
    CompiledCode *code = make_records(generator);
    code->entry = (Instruction){handle_compiled, .compiled = code};
    code->source = source;
    code->loader = source->scopes[0].method->holder->loader;
    code->loop = graph->counter == source->instructions ? NULL : graph->counter;
    code->size = assembler_size(&generator->assembler);
    code->frame_slots = generator->frame_slots;
    code->surprises_left = FIRST_SURPRISES
                           << SURPRISE_GROWTH_SHIFT * MIN(source->compilation_count, SURPRISE_GROWTH_LIMIT);
    source->compilation_count += source->compilation_count < UINT8_MAX;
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
    return code;
}
