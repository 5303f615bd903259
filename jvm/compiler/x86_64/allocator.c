// Which value is in which register.
#include "jvm/compiler/x86_64/generator.h"

#include "kernel/panic.h"

#include <string.h>

enum {
    NOT_IN_THIS_LOOP = 1 << 24, // added to the position of a use
    NEVER = 1 << 30,
};

unsigned uses_from(const ValuePlan *plan, uint32_t position) {
    uint32_t low = 0;
    for (uint32_t high = plan->uses.count; low < high;)
        if (plan->uses.items[(low + high) / 2] >= position)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low;
}

// NEVER if there is none.
static uint32_t first_use_from(const ValuePlan *plan, uint32_t position) {
    unsigned count = uses_from(plan, position);
    return count ? plan->uses.items[count - 1] : NEVER;
}

// In a loop, a value from outside is next used in the following round if not in this one.
static uint32_t next_use(const Generator *generator, const Node *value, const Block *loop,
                         uint32_t position) {
    const ValuePlan *plan = plan_of(generator, value);
    uint32_t next = first_use_from(plan, position);
    const BlockPlan *header = loop ? block_plan(generator, loop) : NULL;
    if (!header || next <= header->loop_end)
        return next;
    uint32_t first = first_use_from(plan, header->start);
    return value->id < header->start && first < position ? header->loop_end + 1 + first - header->start
                                                         : next + NOT_IN_THIS_LOOP;
}

static void hold(Generator *generator, Node *value, Register reg) {
    generator->holders[reg] = value;
    plan_of(generator, value)->reg = reg;
}

static void release(Generator *generator, const Node *value) {
    ValuePlan *plan = plan_of(generator, value);
    if (plan->reg != NO_REGISTER)
        generator->holders[plan->reg] = NULL;
    plan->reg = NO_REGISTER;
}

bool note_eviction(Generator *generator, const Node *value) {
    static const float weight_of_size = 0.02F;
    ValuePlan *plan = plan_of(generator, value);
    plan->is_spilled = true;
    bool is_rare = generator->assembler.section == SECTION_SLOW_PATHS;
    plan->stores_if_late += (is_rare ? 0 : generator->block->frequency) + weight_of_size;
    return plan->is_stored_late;
}

static void save(Generator *generator, Register reg) {
    const Node *value = generator->holders[reg];
    if (note_eviction(generator, value))
        assemble_move(&generator->assembler, frame_word(plan_of(generator, value)->word), in_register(reg));
}

void claim_register(Generator *generator, Register reg) {
    if (generator->holders[reg]) {
        save(generator, reg);
        release(generator, generator->holders[reg]);
    }
    generator->locked |= BIT(reg);
}

uint32_t free_registers(Node *const *holders, uint32_t candidates) {
    FOR_EACH_REGISTER (reg, candidates)
        if (holders[reg])
            candidates &= ~BIT(reg);
    return candidates;
}

bool has_free_register(const Generator *generator, BasicType type) {
    return free_registers(generator->holders, registers_for(type) & ~generator->locked);
}

static Register register_in(Node *const *holders, const Node *value) {
    for (Register reg = RAX; reg < NO_REGISTER; reg++)
        if (holders[reg] == value)
            return reg;
    return NO_REGISTER;
}

Register wanted_register(const Generator *generator, const Node *value) {
    const Node *phi = plan_of(generator, value)->phi;
    for (unsigned steps = 0; phi && steps < 4; steps++, phi = plan_of(generator, phi)->phi)
        if (block_plan(generator, phi->block)->holders)
            return register_in(block_plan(generator, phi->block)->holders, phi);
    Node *const *at_header =
        generator->block->loop ? block_plan(generator, generator->block->loop)->holders : NULL;
    return at_header ? register_in(at_header, value) : NO_REGISTER;
}

static Register least_needed(const Generator *generator, uint32_t candidates) {
    Register chosen = NO_REGISTER;
    uint32_t latest = 0;
    FOR_EACH_REGISTER (reg, candidates) {
        uint32_t use =
            next_use(generator, generator->holders[reg], generator->block->loop, generator->position);
        if (use >= latest) {
            latest = use;
            chosen = (Register)reg;
        }
    }
    ASSERT(chosen != NO_REGISTER);
    return chosen;
}

Register take_register(Generator *generator, const Node *node) {
    uint32_t candidates = registers_for(node->type) & ~generator->locked;
    uint32_t available = free_registers(generator->holders, candidates);
    Register reg = node_is_constant(node) ? NO_REGISTER : wanted_register(generator, node);
    if (reg == NO_REGISTER || !(available & BIT(reg)))
        reg = available ? (Register)(31 - __builtin_clz(available)) : least_needed(generator, candidates);
    claim_register(generator, reg);
    return reg;
}

bool dies_at(const Generator *generator, const Node *value, const Node *node) {
    FOR_EACH (dying, plan_of(generator, node)->dying)
        if (dying == value)
            return true;
    return false;
}

Register take_any_register(Generator *generator, const Node *node) {
    FOR_EACH (dying, plan_of(generator, node)->dying) {
        Register reg = plan_of(generator, dying)->reg;
        if (reg != NO_REGISTER)
            generator->locked &= ~BIT(reg);
        release(generator, dying);
    }
    return take_register(generator, node);
}

Register take_copy(Generator *generator, const Node *node, Node *input) {
    Register reg = node_is_constant(input) ? NO_REGISTER : plan_of(generator, input)->reg;
    if (reg != NO_REGISTER && dies_at(generator, input, node)) {
        release(generator, input);
        generator->locked |= BIT(reg);
        return reg;
    }
    reg = take_register(generator, node);
    emit_move(generator, in_register(reg), input);
    return reg;
}

Place place_of(const Generator *generator, const Node *value) {
    const ValuePlan *plan = plan_of(generator, value);
    return plan->reg != NO_REGISTER ? in_register(plan->reg) : frame_word(plan->word);
}

Register use_register(Generator *generator, Node *value) {
    Register reg = node_is_constant(value) ? NO_REGISTER : plan_of(generator, value)->reg;
    if (reg == NO_REGISTER) {
        reg = take_register(generator, value);
        emit_move(generator, in_register(reg), value);
        if (!node_is_constant(value))
            hold(generator, value, reg);
    }
    generator->locked |= BIT(reg);
    return reg;
}

Place use_place(Generator *generator, Node *value) {
    if (value == generator->deferred)
        return generator->deferred_place;
    if (node_is_constant(value) && !is_immediate(value))
        return assembler_constant(&generator->assembler, value->number);
    bool is_in_frame = !node_is_constant(value) && plan_of(generator, value)->reg == NO_REGISTER;
    return is_in_frame ? place_of(generator, value) : in_register(use_register(generator, value));
}

void define(Generator *generator, Node *node, Register reg) {
    hold(generator, node, reg);
    bit_set(generator->live, node->id);
    ValuePlan *plan = plan_of(generator, node);
    plan->stores_if_early = generator->block->frequency;
    if (generator->is_final_walk && plan->is_spilled && !plan->is_stored_late)
        assemble_move(&generator->assembler, frame_word(plan->word), in_register(reg));
}

void finish_node(Generator *generator, const Node *node) {
    FOR_EACH (dying, plan_of(generator, node)->dying) {
        release(generator, dying);
        bit_clear(generator->live, dying->id);
    }
    if (generator->deferred == node) // its place is still to be read
        return;
    generator->deferred = NULL;
    generator->locked = 0;
}

static void keep_for_handler(Node *value, void *argument) {
    Generator *generator = argument;
    if (!node_is_constant(value))
        bit_set(generator->live, value->id);
}

void save_for_call(Generator *generator, const Node *call, uint32_t clobbered) {
    FOR_EACH (dying, plan_of(generator, call)->dying)
        bit_clear(generator->live, dying->id);
    state_visit(call->state, keep_for_handler, generator);
    FOR_EACH_REGISTER (reg, clobbered)
        if (generator->holders[reg] && bit_is_set(generator->live, generator->holders[reg]->id))
            save(generator, (Register)reg);
}

void give_up_registers(Generator *generator, uint32_t clobbered) {
    FOR_EACH_REGISTER (reg, clobbered)
        if (generator->holders[reg])
            release(generator, generator->holders[reg]);
    generator->locked = 0;
}

Holdings remember_registers(const Generator *generator) {
    Holdings holdings = {.locked = generator->locked};
    memcpy(holdings.holders, generator->holders, sizeof holdings.holders);
    return holdings;
}

void restore_registers(Generator *generator, const Holdings *holdings) {
    FOR_EACH_REGISTER (reg, ALL_REGISTERS) {
        Node *value = holdings->holders[reg];
        if (value && bit_is_set(generator->live, value->id))
            emit_move(generator, in_register(reg), value);
        if (value)
            hold(generator, value, (Register)reg);
    }
    generator->locked = holdings->locked;
}

void allocator_enter_block(Generator *generator, const Block *block) {
    const BlockPlan *plan = block_plan(generator, block);
    generator->block = block;
    give_up_registers(generator, ALL_REGISTERS);
    FOR_EACH_REGISTER (reg, plan->holders ? ALL_REGISTERS : 0)
        if (plan->holders[reg])
            hold(generator, plan->holders[reg], (Register)reg);
    memcpy(generator->live, plan->live_in, generator->words * sizeof(uint32_t));
    FOR_EACH (phi, block->phis)
        bit_set(generator->live, phi->id);
}
