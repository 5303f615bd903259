// Which loops are peeled and unrolled. Only innermost ones are.
#include "jvm/compiler/passes.h"

// Sizes are in instructions.
enum { PEELING_LIMIT = 200, UNROLLING_LIMIT = 32, UNROLLED_ROUNDS = 2 };
enum { MOST_FIXED_ROUNDS = 6, FIXED_ROUNDS_SIZE_LIMIT = 160, EXITS_TO_TRUST = 16 };

typedef struct {
    uint32_t size, calls;
    bool has_inner_loop;
} Weight;

// How often the body runs, if that has been the same few times whenever the loop ran; otherwise zero.
// Counting may have begun, and may have ended, in the middle of the loop.
static uint32_t fixed_rounds(const Graph *graph, const Block *header) {
    if (header->successors.count != 2 || source_successor_count(graph, header->end - 1) != 2)
        return 0;
    uint32_t stays = 0, exits = 0;
    for (unsigned way = 0; way < 2; way++)
        *(loop_contains(header, header->successors.items[way]) ? &stays : &exits) +=
            source_edge_count(graph, header->end - 1, way);
    uint32_t rounds = exits >= EXITS_TO_TRUST ? (stays + exits / 2) / exits : 0;
    return stays + rounds >= rounds * exits && stays <= rounds * (exits + 1) && rounds <= MOST_FIXED_ROUNDS
               ? rounds
               : 0;
}

// Peeling one round pays in a loop without calls, since a call ends all that is known about memory. Peeling
// them all gives constant indexes, so that an array of variable arguments can be left out.
static LoopPlan plan_loop(const Graph *graph, const Block *header, Weight weight) {
    uint32_t cost = weight.size + weight.calls * (PEELING_LIMIT / 2);
    uint32_t rounds = fixed_rounds(graph, header);
    if (weight.has_inner_loop)
        return (LoopPlan){0, 1};
    if (rounds && weight.size * rounds <= FIXED_ROUNDS_SIZE_LIMIT)
        return (LoopPlan){(uint8_t)(rounds + 1), 1};
    return (LoopPlan){cost < PEELING_LIMIT,
                      cost < UNROLLING_LIMIT && !loop_may_be_vectorized(graph, header) ? UNROLLED_ROUNDS : 1};
}

const LoopPlan *plan_loops(Graph *graph) {
    Weight *weights = SCRATCH(graph, Weight, graph->blocks.count);
    FOR_EACH (block, graph->blocks) {
        if (!block->loop || block->is_unexpected)
            continue;
        if (block->loop->outer_loop)
            weights[block->loop->outer_loop->index].has_inner_loop = true;
        weights[block->loop->index].size += block->end - block->start;
        for (uint32_t i = block->start; i < block->end; i++)
            weights[block->loop->index].calls += operation_is_call(graph->source[i].operation);
    }
    LoopPlan *plans = SCRATCH(graph, LoopPlan, graph->blocks.count);
    FOR_EACH (block, graph->blocks)
        if (block_is_loop_header(block))
            plans[block->index] = plan_loop(graph, block, weights[block->index]);
    return plans;
}
