// Lays out the graph's blocks, still empty: the paths that the register code has taken, with loops peeled.
//
// A block of the register code gets a copy for each combination of loops that are in their first round. That
// one rule peels the small loops, unwinds the loops around a loop that is entered while it runs, and gives a
// single entrance to a loop that has several, as a generator's has. The smallest loops are also unrolled,
// with a copy for each of several rounds between two polls.
#include "jvm/compiler/passes.h"

enum { RETURNS_FOR_EACH_THROW = 4 }; // a guess, where a call has been seen to do both
enum { BLOCK_LIMIT = 12000 };

typedef struct {
    Graph *graph;
    Block **originals;     // by the instruction at which they start
    const LoopPlan *plans; // by the index of a loop's header
    BlockList unlinked;
    uint32_t block_count;
} Copier;

static Block *original_at(Copier *copier, uint32_t start) {
    if (!copier->originals[start])
        copier->originals[start] = block_new(copier->graph, start, start);
    return copier->originals[start];
}

static void find_block_starts(Copier *copier) {
    const Graph *graph = copier->graph;
    original_at(copier, 0);
    for (uint32_t i = 0; i < graph->code->instruction_count; i++) {
        const SourceInstruction *source = &graph->source[i];
        if (source->operation == OP_count_to_compile)
            original_at(copier, i);
        if (source->is_caught && source->operation != OP_throw)
            original_at(copier, i + 1);
        for (unsigned k = 0; k < source->catcher_count; k++)
            original_at(copier, source->catchers[k].instruction);
        for (uint32_t k = 0;
             operation_traits(source->operation) & (JUMPS | ENDS) && k < source_successor_count(graph, i);
             k++)
            original_at(copier, source_successor(graph, i, k));
    }
}

static void link_once(Graph *graph, Block *from, Block *to) {
    if (!to->predecessors.count || to->predecessors.items[to->predecessors.count - 1] != from)
        block_link(graph, from, to);
}

// Even a handler that is not compiled may be the only way to a loop.
static void link_original(Copier *copier, Block *block) {
    Graph *graph = copier->graph;
    const SourceInstruction *source;
    do {
        source = &graph->source[block->end++];
        for (unsigned k = 0; k < source->catcher_count; k++)
            link_once(graph, block, copier->originals[source->catchers[k].instruction]);
    } while (!(operation_traits(source->operation) & (JUMPS | ENDS)) && !copier->originals[block->end]);
    for (uint32_t k = 0; k < source_successor_count(graph, block->end - 1); k++)
        link_once(graph, block, copier->originals[source_successor(graph, block->end - 1, k)]);
}

static bool is_branching(const Graph *graph, const Block *block) {
    return source_successor_count(graph, block->end - 1) > 1 ||
           operation_is_switch(graph->source[block->end - 1].operation);
}

// A type test of null needs no class.
static bool needs_resolving(const SourceInstruction *source) {
    return source->is_unresolved && source->operation != OP_check_cast && source->operation != OP_instance_of;
}

static void find_unexpected_blocks(const Copier *copier) {
    const Graph *graph = copier->graph;
    uint32_t start = (uint32_t)(graph->counter - graph->code->instructions);
    FOR_EACH (block, graph->blocks)
        block->is_unexpected = block->start != 0 && block->start != start;
    FOR_EACH (block, graph->blocks)
        for (uint32_t k = 0; k < source_successor_count(graph, block->end - 1); k++)
            if (is_branching(graph, block) ? source_edge_count(graph, block->end - 1, k)
                                           : !block->is_unexpected)
                copier->originals[source_successor(graph, block->end - 1, k)]->is_unexpected = false;
}

static Block *new_block(Copier *copier, uint32_t start, uint32_t end) {
    if (++copier->block_count > BLOCK_LIMIT)
        graph_refuse(copier->graph, "too large");
    return block_new(copier->graph, start, end);
}

static Block *copy_of(Copier *copier, Block *original, uint32_t first_rounds, uint32_t round) {
    Block **link = &original->next_copy;
    while (*link && ((*link)->first_rounds != first_rounds || (*link)->round != round))
        link = &(*link)->next_copy;
    if (!*link) {
        *link = *APPEND(copier->graph, copier->unlinked) = new_block(copier, original->start, original->end);
        (*link)->original = original;
        (*link)->first_rounds = first_rounds;
        (*link)->round = round;
    }
    return *link;
}

static uint32_t up_to_depth(uint32_t depth) {
    return (2U << depth) - 1;
}

// Every loop that the edge enters starts a first round, unless it is entered at its header and not peeled.
static uint32_t first_rounds_after(const Copier *copier, const Block *from, const Block *to) {
    const Block *shared = to->loop;
    while (shared && !loop_contains(shared, from->original))
        shared = shared->outer_loop;
    uint32_t kept = up_to_depth(shared ? shared->loop_depth : 0);
    uint32_t first_rounds = (from->first_rounds & kept) | (up_to_depth(to->loop_depth) & ~kept);
    if (block_is_loop_header(to) && (shared == to || !copier->plans[to->index].peeled_rounds))
        first_rounds &= up_to_depth(to->loop_depth - 1);
    return first_rounds;
}

static Block *copy_after(Copier *copier, const Block *from, Block *to) {
    uint32_t first_rounds = first_rounds_after(copier, from, to);
    if (!to->loop || to->loop != from->original->loop)
        return copy_of(copier, to, first_rounds, 0);
    LoopPlan plan = copier->plans[to->loop->index];
    uint32_t round = from->round + block_is_loop_header(to);
    if (!(from->first_rounds >> to->loop_depth & 1))
        return copy_of(copier, to, first_rounds, round % plan.unrolled_rounds);
    return round < plan.peeled_rounds ? copy_of(copier, to, from->first_rounds, round)
                                      : copy_of(copier, to, first_rounds, 0);
}

static Block *follow_edge(Copier *copier, const Block *from, Block *to) {
    Block *copy = copy_after(copier, from, to);
    uint32_t bit = 1U << to->loop_depth;
    bool enters_loop = block_is_loop_header(to) && !(copy->first_rounds & bit) &&
                       (from->first_rounds & bit || !loop_contains(to, from->original));
    if (!enters_loop || copier->graph->source[to->start].operation != OP_count_to_compile)
        return copy;
    if (!copy->preheader)
        block_link(copier->graph, copy->preheader = new_block(copier, to->start, to->start), copy);
    return copy->preheader;
}

// Each way out of a branch gets a block of its own, empty unless it is to deoptimise. Keys of a switch share
// it.
static void link_arms(Copier *copier, Block *from) {
    Graph *graph = copier->graph;
    uint32_t last = from->end - 1;
    for (uint32_t k = 0; k < source_successor_count(graph, last); k++) {
        uint32_t target = source_successor(graph, last, k);
        Block *shared = NULL;
        FOR_EACH (arm, from->successors)
            shared =
                arm->start == target && operation_is_switch(graph->source[last].operation) ? arm : shared;
        if (!shared)
            block_link(graph, from, shared = new_block(copier, target, target));
        shared->count += source_edge_count(graph, last, k);
    }
    FOR_EACH (arm, from->successors) {
        arm->is_unexpected = !arm->count;
        if (arm->count)
            block_link(graph, arm, follow_edge(copier, from, copier->originals[arm->start]));
    }
}

// Returns false unless the block ends in a test that has only gone one way. A loop keeps its exits, for their
// shape.
static bool link_guarded(Copier *copier, Block *from) {
    Graph *graph = copier->graph;
    uint32_t last = from->end - 1;
    Operation operation = graph->source[last].operation;
    if (operation_is_switch(operation) || operation == OP_if_overridden ||
        !source_edge_count(graph, last, 0) == !source_edge_count(graph, last, 1))
        return false;
    bool way = source_edge_count(graph, last, 1);
    const Block *other = copier->originals[source_successor(graph, last, !way)];
    if (block_is_loop_header(from->original) && !loop_contains(from->original, other))
        return false;
    from->is_guarded = true;
    from->expected_way = way;
    block_link(graph, from, follow_edge(copier, from, copier->originals[source_successor(graph, last, way)]));
    return true;
}

static void link_branch(Copier *copier, Block *from) {
    if (!link_guarded(copier, from))
        link_arms(copier, from);
}

static Block *add_catching_block(Copier *copier, Block *from, BlockRole role, const Catcher *catcher) {
    uint32_t thrower = from->role == ORDINARY ? from->end - 1 : from->start;
    Block *block = new_block(copier, thrower, thrower);
    block->role = role;
    block->catcher = catcher;
    block->count = role != RETHROWS;
    block_link(copier->graph, from, block);
    return block;
}

// A handler that has never run is left to the interpreter.
static void link_catchers(Copier *copier, Block *thrower, Block *last) {
    const SourceInstruction *source = &copier->graph->source[thrower->end - 1];
    for (const Catcher *catcher = source->catchers;
         catcher < source->catchers + source->catcher_count && catcher->type; catcher++) {
        last = add_catching_block(copier, last, TESTS_EXCEPTION, catcher);
        bool has_run = copier->graph->source[catcher->instruction].is_visited;
        Block *match = add_catching_block(copier, last, has_run ? ENTERS_HANDLER : RETHROWS, catcher);
        if (has_run)
            block_link(copier->graph, match,
                       follow_edge(copier, thrower, copier->originals[catcher->instruction]));
    }
    add_catching_block(copier, last, RETHROWS, NULL);
}

static void link_caught_call(Copier *copier, Block *call) {
    link_catchers(copier, call, add_catching_block(copier, call, TAKES_EXCEPTION, NULL));
    Block *normal = new_block(copier, call->end, call->end);
    normal->count = RETURNS_FOR_EACH_THROW;
    block_link(copier->graph, call, normal);
    block_link(copier->graph, normal, follow_edge(copier, call, copier->originals[call->end]));
}

static void link_copy(Copier *copier, Block *copy) {
    Graph *graph = copier->graph;
    for (uint32_t i = copy->start; i < copy->end; i++)
        if (needs_resolving(&graph->source[i])) {
            copy->end = i;
            copy->is_unexpected = true;
            return;
        }
    const SourceInstruction *last = &graph->source[copy->end - 1];
    if (last->is_caught && last->operation == OP_throw)
        link_catchers(copier, copy, copy);
    else if (last->is_caught)
        link_caught_call(copier, copy);
    else if (is_branching(graph, copy))
        link_branch(copier, copy);
    else if (source_successor_count(graph, copy->end - 1))
        block_link(graph, copy,
                   follow_edge(copier, copy, copier->originals[source_successor(graph, copy->end - 1, 0)]));
}

void control_flow_build(Graph *graph) {
    Copier copier = {graph, .originals = SCRATCH(graph, Block *, graph->code->instruction_count + 1)};
    find_block_starts(&copier);
    for (uint32_t i = 0; i < graph->code->instruction_count; i++)
        if (copier.originals[i])
            link_original(&copier, copier.originals[i]);
    graph_order(graph, copier.originals[0]);
    find_unexpected_blocks(&copier);
    copier.plans = plan_loops(graph);
    uint32_t start = (uint32_t)(graph->counter - graph->code->instructions);
    Block *first = copier.originals[start];
    if (start && !first->dominator)
        graph_refuse(graph, "the loop cannot be reached");
    Block *entry = block_new(graph, start, start);
    entry->original = entry; // in no loop
    block_link(graph, entry, follow_edge(&copier, entry, first));
    while (copier.unlinked.count)
        link_copy(&copier, copier.unlinked.items[--copier.unlinked.count]);
    graph_order(graph, entry);
}
