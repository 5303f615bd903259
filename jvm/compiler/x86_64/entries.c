// Which values are in registers when a block is entered.
//
// A value that has a register at a loop's header, but loses it inside, must be fetched again in every round.
// So as many stay in the frame as the loop's busiest point has no room for: first those that the loop never
// uses.
#include "jvm/compiler/x86_64/generator.h"

enum {
    LEFT_FREE = 2, // by the phis of a loop's header
    FOR_CONSTANTS = 1,
    MANY_USES = 3, // more count for no more
};

// Only if more than `spare` would be left free.
static void offer_register(Node **holders, Node *value, uint32_t allowed, Register preferred, int spare) {
    uint32_t available = free_registers(holders, registers_for(value->type));
    if (__builtin_popcount(available) <= spare || !(available &= allowed))
        return;
    holders[preferred != NO_REGISTER && available & BIT(preferred) ? preferred : __builtin_ctz(available)] =
        value;
}

// Phis come first at a loop's header, and last elsewhere, where a move for them is all that is at stake.
static void plan_phis(Generator *generator, const Block *successor, Node **holders, int spare) {
    FOR_EACH (phi, successor->phis) {
        const Node *input = phi->inputs[block_predecessor_index(successor, generator->block)];
        Register reg = node_is_constant(input) ? NO_REGISTER : plan_of(generator, input)->reg;
        offer_register(holders, phi, ALL_REGISTERS,
                       reg != NO_REGISTER ? reg : wanted_register(generator, phi), spare);
    }
}

static unsigned uses_in_loop(const ValuePlan *value, const BlockPlan *header) {
    return MIN(uses_from(value, header->start) - uses_from(value, header->loop_end + 1), MANY_USES);
}

// `dropped` counts the values that were left in the frame before this one.
static bool is_worth_a_register(const Generator *generator, const Node *value, const BlockPlan *header,
                                Pressure *dropped) {
    const ValuePlan *plan = plan_of(generator, value);
    bool kind = type_is_floating(value->type), is_used = uses_in_loop(plan, header);
    int pressure = (is_used ? header->own_pressure : header->pressure).counts[kind] - dropped->counts[kind];
    bool fits = pressure + FOR_CONSTANTS <= __builtin_popcount(registers_for(value->type));
    bool is_worth = fits && (is_used || (plan->reg != NO_REGISTER && !header->calls_c));
    dropped->counts[kind] += !is_worth;
    return is_worth;
}

static void plan_invariants(Generator *generator, const BlockPlan *header, Node **holders) {
    Pressure dropped = {0};
    NodeList chosen = {0};
    for (unsigned uses = 0; uses <= MANY_USES; uses++)
        FOR_EACH_BIT (id, header->live_in, generator->words) {
            Node *value = generator->values.items[id];
            if (uses_in_loop(&generator->plans[id], header) == uses &&
                is_worth_a_register(generator, value, header, &dropped))
                *APPEND(generator->graph, chosen) = value;
        }
    while (chosen.count) {
        Node *value = chosen.items[--chosen.count];
        offer_register(holders, value, header->calls_c ? ~CLOBBERED_BY_C : ALL_REGISTERS,
                       plan_of(generator, value)->reg, 1);
    }
}

void plan_entry(Generator *generator, const Block *successor) {
    BlockPlan *plan = block_plan(generator, successor);
    if (plan->holders)
        return;
    Node **holders = SCRATCH(generator->graph, Node *, REGISTER_COUNT);
    if (block_is_loop_header(successor)) {
        plan_phis(generator, successor, holders, LEFT_FREE);
        if (!plan->has_calls)
            plan_invariants(generator, plan, holders);
    } else {
        FOR_EACH_REGISTER (reg, ALL_REGISTERS)
            if (generator->holders[reg] && bit_is_set(plan->live_in, generator->holders[reg]->id))
                holders[reg] = generator->holders[reg];
        plan_phis(generator, successor, holders, 0);
    }
    plan->holders = holders;
}
