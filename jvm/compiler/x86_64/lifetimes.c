// Where each value is live and used, and which word of the frame it may have.
#include "jvm/compiler/x86_64/generator.h"

#include <string.h>

static void number_nodes(Generator *generator, NodeList list) {
    FOR_EACH (node, list) {
        node->id = generator->values.count;
        *APPEND(generator->graph, generator->values) = node;
    }
}

static bool takes_all_registers(const Node *node) {
    return (node->kind == NODE_CALL && !is_leaf_call(node)) || node->kind == NODE_BUILTIN ||
           node->kind == NODE_INTRINSIC;
}

// A node's position is its id.
static void number_values(Generator *generator) {
    Graph *graph = generator->graph;
    generator->block_plans = SCRATCH(graph, BlockPlan, graph->blocks.count);
    FOR_EACH (block, graph->blocks) {
        BlockPlan *plan = block_plan(generator, block);
        plan->start = generator->values.count;
        number_nodes(generator, block->phis);
        number_nodes(generator, block->nodes);
        plan->end = generator->values.count - 1;
        bool has_calls = false, calls_c = false;
        FOR_EACH (node, block->nodes) {
            has_calls |= takes_all_registers(node);
            calls_c |= is_leaf_call(node) || node->kind == NODE_C_FUNCTION;
        }
        generator->has_calls |= has_calls || calls_c;
        for (const Block *loop = block->loop; loop; loop = loop->outer_loop) {
            block_plan(generator, loop)->loop_end = plan->end;
            block_plan(generator, loop)->has_calls |= has_calls && !block->is_cold;
            block_plan(generator, loop)->calls_c |= calls_c && !block->is_cold;
        }
    }
    generator->words = code_map_words(generator->values.count);
    generator->plans = SCRATCH(graph, ValuePlan, generator->values.count);
    generator->live = SCRATCH(graph, uint32_t, generator->words);
    FOR_EACH (block, graph->blocks)
        block_plan(generator, block)->live_in = SCRATCH(graph, uint32_t, generator->words);
}

typedef struct {
    Generator *generator;
    bool is_recording; // on the last walk, when the sets are final
    const Node *user;  // NULL at the end of a block
    uint32_t position;
    Pressure now, highest;
} Walk;

static void note_need(Node *value, void *argument) {
    Walk *walk = argument;
    Generator *generator = walk->generator;
    if (!value || node_is_constant(value) || bit_is_set(generator->live, value->id))
        return;
    bit_set(generator->live, value->id);
    walk->now.counts[type_is_floating(value->type)]++;
    if (walk->is_recording && walk->user)
        *APPEND(generator->graph, plan_of(generator, walk->user)->dying) = value;
    plan_of(generator, value)->last = MAX(plan_of(generator, value)->last, walk->position);
}

static void note_use(Walk *walk, Node *value) {
    note_need(value, walk);
    if (value && value->kind == NODE_ARRAY_BASE)
        note_need(value->inputs[0], walk); // from which a poll computes it again
    if (walk->is_recording && value && !node_is_constant(value))
        *APPEND(walk->generator->graph, plan_of(walk->generator, value)->uses) = walk->position;
}

static void note_edge(Walk *walk, const Block *from, const Block *to) {
    Generator *generator = walk->generator;
    const uint32_t *live_in = block_plan(generator, to)->live_in;
    for (uint32_t word = 0; word < generator->words; word++)
        generator->live[word] |= live_in[word];
    FOR_EACH (phi, to->phis) {
        Node *input = phi->inputs[block_predecessor_index(to, from)];
        note_use(walk, input);
        if (!node_is_constant(input) && !plan_of(generator, input)->phi)
            plan_of(generator, input)->phi = phi;
    }
}

static void raise_to(Pressure *highest, Pressure pressure) {
    for (unsigned i = 0; i < COUNT_OF(highest->counts); i++)
        highest->counts[i] = MAX(highest->counts[i], pressure.counts[i]);
}

static void note_pressure(const Walk *walk, const Block *block) {
    raise_to(&block_plan(walk->generator, block->loop)->own_pressure, walk->highest);
    for (const Block *loop = block->loop; loop; loop = loop->outer_loop)
        raise_to(&block_plan(walk->generator, loop)->pressure, walk->highest);
}

static void note_live_out(Walk *walk) {
    Generator *generator = walk->generator;
    walk->now = (Pressure){0};
    FOR_EACH_BIT (id, generator->live, generator->words) {
        generator->plans[id].last = MAX(generator->plans[id].last, walk->position);
        walk->now.counts[type_is_floating(generator->values.items[id]->type)]++;
    }
}

static void note_node(Walk *walk, Node *node) {
    walk->user = node;
    walk->position = node->id;
    if (node->type != TYPE_VOID)
        note_need(node, walk); // a result that nothing uses dies at once
    raise_to(&walk->highest, walk->now);
    walk->now.counts[type_is_floating(node->type)] -= node->type != TYPE_VOID;
    bit_clear(walk->generator->live, node->id);
    for (unsigned i = 0; i < node->input_count; i++)
        note_use(walk, node->inputs[i]);
    state_visit(node->state, note_need, walk);
}

// Returns whether more is live at its start than was known.
static bool walk_block(Generator *generator, const Block *block, bool is_recording) {
    BlockPlan *plan = block_plan(generator, block);
    size_t size = generator->words * sizeof(uint32_t);
    Walk walk = {generator, is_recording, .position = plan->end};
    memset(generator->live, 0, size);
    FOR_EACH (successor, block->successors)
        note_edge(&walk, block, successor);
    if (is_recording)
        note_live_out(&walk);
    for (uint32_t i = block->nodes.count; i-- > 0;)
        note_node(&walk, block->nodes.items[i]);
    if (is_recording && block->loop && !block->is_cold)
        note_pressure(&walk, block);
    FOR_EACH (phi, block->phis)
        bit_clear(generator->live, phi->id);
    bool has_changed = memcmp(plan->live_in, generator->live, size) != 0;
    memcpy(plan->live_in, generator->live, size);
    return has_changed;
}

// Only a change at a loop's header is news to the blocks that were walked before it.
static bool walk_blocks(Generator *generator, bool is_recording) {
    const BlockList *blocks = &generator->graph->blocks;
    bool is_unsettled = false;
    for (uint32_t i = blocks->count; i-- > 0;)
        is_unsettled |=
            walk_block(generator, blocks->items[i], is_recording) && block_is_loop_header(blocks->items[i]);
    return is_unsettled;
}

void lifetimes_find(Generator *generator) {
    number_values(generator);
    bool has_loops = false;
    FOR_EACH (block, generator->graph->blocks)
        has_loops |= block->loop != NULL;
    while (has_loops && walk_blocks(generator, false)) {
    }
    walk_blocks(generator, true);
    FOR_EACH (value, generator->values) {
        ValuePlan *plan = plan_of(generator, value);
        plan->word = plan->first = value->id;
        plan->last = MAX(plan->last, value->id);
        // A phi's word is written at the end of each predecessor.
        for (uint32_t i = 0; value->kind == NODE_PHI && i < value->input_count; i++) {
            uint32_t end = block_plan(generator, value->block->predecessors.items[i])->end;
            plan->first = MIN(plan->first, end);
            plan->last = MAX(plan->last, end);
        }
    }
}

// A builtin's locals, with a frame header under them, come first.
static uint32_t reserved_words(const Generator *generator) {
    FOR_EACH (node, generator->values)
        if (node->kind == NODE_BUILTIN || node->kind == NODE_INTRINSIC)
            return FRAME_HEADER_SLOTS + node->input_count;
    return 0;
}

void lifetimes_assign_words(Generator *generator) {
    uint32_t reserved = reserved_words(generator);
    VECTOR(uint32_t) busy_until = {0};
    FOR_EACH (value, generator->values) {
        ValuePlan *plan = plan_of(generator, value);
        if (!plan->is_spilled)
            continue;
        uint32_t word = 0;
        while (word < busy_until.count && busy_until.items[word] >= plan->first)
            word++;
        *(word < busy_until.count ? &busy_until.items[word] : APPEND(generator->graph, busy_until)) =
            plan->last;
        plan->word = reserved + word;
    }
    // With the return address, an odd number of words keeps the stack aligned for C.
    generator->frame_slots = (reserved + busy_until.count) | generator->has_calls;
}
