// Calls out of compiled code, and the records that collectors and deoptimisation read there.
#include "jvm/compiler/x86_64/generator.h"

#include <string.h>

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
    return plan->is_stored_late ? plan->reg == NO_REGISTER : plan->is_spilled && !is_unstored;
}

void record_call(Generator *generator, SafepointKind kind, uint32_t instruction, const Node *builtin) {
    if (!generator->is_final_walk)
        return;
    Graph *graph = generator->graph;
    Safepoint *safepoint = add_safepoint(generator, kind, instruction, generator->reference_words.count);
    FOR_EACH_BIT (id, generator->live, generator->words) {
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
    const SourceInstruction *source = &generator->graph->source[node->instruction];
    if (node->state)
        emit_deoptimization(generator, node,
                            source->catcher_count && !source->has_thrown ? SAFEPOINT_UNEXPECTED
                                                                         : SAFEPOINT_FAILED_CHECK);
    else
        assemble_jump(&generator->assembler, ALWAYS, generator->unwind);
}

void emit_throw_if_pending(Generator *generator, const Node *node) {
    Assembler *assembler = &generator->assembler;
    if (node->is_caught)
        return;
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

void record_detour(Generator *generator, Method *method, CodeLabel to) {
    if (generator->is_final_walk)
        *APPEND(generator->graph, generator->detours) =
            (PlannedDetour){method, assembler_position(&generator->assembler), to};
}

// Clears the carry flag, even for an empty frame.
void emit_epilogue(Generator *generator) {
    assemble_arithmetic(&generator->assembler, X86_ADD | WIDE, in_register(RSP),
                        (int32_t)(generator->frame_slots * sizeof(Value)));
}
