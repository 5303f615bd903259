// How often each block runs, going by the ways that the register code's branches have gone.
#include "jvm/compiler/graph/ir.h"

// A way out of a branch, or out of a switch, is rare if another is taken this many times as often.
enum { RARE_SIDE = 8, RARE_CASE = 64 };
enum { ASSUMED_ROUNDS = 8 }; // of any loop, since the profile may end before the loop does

// A loop is left once however long it runs, so its exits do not count as rare.
static void estimate_arms(const Block *block) {
    uint32_t total = 0, largest = 0;
    FOR_EACH (arm, block->successors) {
        total += arm->count;
        largest = MAX(largest, arm->count);
    }
    uint32_t rarity = block->successors.count > 2 ? RARE_CASE : RARE_SIDE;
    FOR_EACH (arm, block->successors) {
        bool is_exit = block->loop && !loop_contains(block->loop, arm) && arm->count;
        arm->frequency = is_exit ? MIN(block->frequency, block->loop->frequency / ASSUMED_ROUNDS)
                                 : block->frequency * (float)arm->count / (float)MAX(total, 1);
        arm->is_cold = block->is_cold || arm->is_unexpected || (!is_exit && arm->count * rarity < largest);
    }
}

static void estimate_merge(Block *block) {
    block->frequency = block->index == 0;
    block->is_cold = block->index != 0;
    FOR_EACH (predecessor, block->predecessors)
        if (!is_back_edge(predecessor, block)) {
            block->frequency += predecessor->frequency * (block_is_loop_header(block) ? ASSUMED_ROUNDS : 1);
            block->is_cold &= predecessor->is_cold;
        }
}

void estimate_frequencies(const Graph *graph) {
    FOR_EACH (block, graph->blocks) {
        if (block->predecessors.count != 1 || block->predecessors.items[0]->successors.count == 1)
            estimate_merge(block);
        if (block->successors.count > 1)
            estimate_arms(block);
    }
}
