#include "jvm/classfile/operand_sources.h"

#include "jvm/classfile/bytecode.h"
#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/stack_effect.h"

#include <string.h>

enum { SLOT_LIMIT = 1000000 }; // in all states together; the analysis gives up beyond it

typedef struct {
    Arena *arena;
    const Method *method;
    OperandSources **states, *current;
    size_t slot_count;
    bool has_grown;
} Analysis;

typedef struct {
    unsigned taken, given;
} SlotCounts;

static unsigned slots_of(char letter) {
    return type_slot_count(descriptor_type(letter));
}

static SlotCounts count_by_effect(const char *effect) {
    SlotCounts counts = {0};
    for (; *effect != ':'; effect++)
        counts.taken += slots_of(*effect);
    counts.given = effect[1] ? slots_of(effect[1]) : 0;
    return counts;
}

static SlotCounts count_slots(const Method *method, const Bytecode *instruction) {
    uint8_t opcode = instruction->opcode;
    if (stack_effect_of(opcode))
        return count_by_effect(stack_effect_of(opcode));
    if (opcode == JVM_OPC_ldc || opcode == JVM_OPC_ldc2_w)
        return (SlotCounts){0, opcode == JVM_OPC_ldc ? 1 : 2};
    if (opcode == JVM_OPC_multianewarray)
        return (SlotCounts){instruction->value, 1};
    const char *descriptor = pool_member_descriptor(&method->holder->pool, instruction->index)->text;
    unsigned receiver =
        opcode >= JVM_OPC_getfield && opcode != JVM_OPC_invokestatic && opcode != JVM_OPC_invokedynamic;
    if (opcode == JVM_OPC_getstatic || opcode == JVM_OPC_getfield)
        return (SlotCounts){receiver, slots_of(*descriptor)};
    if (opcode == JVM_OPC_putstatic || opcode == JVM_OPC_putfield)
        return (SlotCounts){receiver + slots_of(*descriptor), 0};
    return (SlotCounts){receiver + descriptor_argument_slots(descriptor),
                        slots_of(*descriptor_result(descriptor))};
}

unsigned operand_slots_taken(const Method *method, uint32_t bci) {
    Bytecode instruction;
    return bytecode_decode(method->code, bci, &instruction) ? count_slots(method, &instruction).taken : 0;
}

static size_t state_size(uint32_t slots) {
    return sizeof(OperandSources) + slots * sizeof(uint16_t);
}

static void flow_to(Analysis *analysis, uint32_t bci) {
    OperandSources *current = analysis->current, *known = analysis->states[bci];
    if (!known) {
        analysis->states[bci] = arena_copy(analysis->arena, current, state_size(current->size));
        analysis->slot_count += current->size;
        analysis->has_grown |= analysis->states[bci] != NULL;
        return;
    }
    known->written_locals |= current->written_locals;
    for (uint32_t i = 0; i < MIN(known->size, current->size); i++)
        if (known->sources[i] != current->sources[i])
            known->sources[i] = SOURCE_UNKNOWN;
    // As in HotSpot, the instruction's later successors get the merged state.
    memcpy(current, known, state_size(known->size));
}

static void shuffle(OperandSources *state, const StackShuffle *how) {
    uint16_t taken[4];
    state->size -= how->lower + how->upper;
    memcpy(taken, state->sources + state->size, (how->lower + how->upper) * sizeof(uint16_t));
    for (const char *part = how->result; *part; part++)
        for (unsigned i = 0; i < (*part == 'U' ? how->upper : how->lower); i++)
            state->sources[state->size++] = taken[i + (*part == 'U' ? how->lower : 0)];
}

static void execute(Analysis *analysis, uint32_t bci, const Bytecode *instruction) {
    OperandSources *state = analysis->current;
    uint8_t opcode = instruction->opcode;
    if (opcode >= JVM_OPC_pop && opcode <= JVM_OPC_swap) {
        shuffle(state, stack_shuffle_of(opcode));
    } else if (opcode != JVM_OPC_checkcast) {
        SlotCounts counts = count_slots(analysis->method, instruction);
        if (opcode >= JVM_OPC_istore && opcode <= JVM_OPC_astore && instruction->index < 64)
            state->written_locals |= ((1ULL << counts.taken) - 1) << instruction->index;
        state->size -= counts.taken;
        while (counts.given--)
            state->sources[state->size++] = bci;
    }
}

static void flow_onwards(Analysis *analysis, uint32_t bci, const Bytecode *instruction) {
    uint8_t opcode = instruction->opcode;
    bool is_switch = opcode == JVM_OPC_tableswitch || opcode == JVM_OPC_lookupswitch;
    bool ends_flow = (opcode >= JVM_OPC_goto && opcode <= JVM_OPC_return) || opcode == JVM_OPC_athrow;
    if (!ends_flow)
        flow_to(analysis, bci + instruction->length);
    if (is_switch || (opcode >= JVM_OPC_ifeq && opcode <= JVM_OPC_jsr) || opcode >= JVM_OPC_ifnull)
        flow_to(analysis, instruction->target);
    for (int32_t i = 0; is_switch && i < instruction->value; i++)
        flow_to(analysis, bytecode_switch_case(analysis->method->code, bci, i).target);
}

// False once no further pass is needed.
static bool make_pass(Analysis *analysis, uint32_t last_bci) {
    analysis->has_grown = false;
    Bytecode instruction;
    for (uint32_t bci = 0; bytecode_decode(analysis->method->code, bci, &instruction);
         bci += instruction.length) {
        const OperandSources *state = analysis->states[bci];
        if (!state)
            continue;
        if (bci == last_bci || analysis->slot_count > SLOT_LIMIT)
            return false;
        memcpy(analysis->current, state, state_size(state->size));
        execute(analysis, bci, &instruction);
        flow_onwards(analysis, bci, &instruction);
    }
    return analysis->has_grown;
}

OperandSources **operand_sources_find(Arena *arena, const Method *method, uint32_t last_bci) {
    Analysis analysis = {.arena = arena, .method = method};
    analysis.states = ARENA_NEW(arena, OperandSources *, method->code.length + 1);
    analysis.current = arena_allocate(arena, state_size(method->max_stack + 1));
    if (!analysis.states || !analysis.current)
        return NULL;
    flow_to(&analysis, 0);
    analysis.current->size = 1;
    for (unsigned i = 0; i < method->handler_count; i++) {
        uint16_t handler = analysis.current->sources[0] = method->handlers[i].handler;
        if (!analysis.states[handler])
            flow_to(&analysis, handler);
    }
    while (make_pass(&analysis, last_bci))
        continue;
    return analysis.states;
}
