// Orders the blocks, and finds loops and dominators.
#include "jvm/compiler/graph/ir.h"

enum { LOOP_DEPTH_LIMIT = 31 };

// A depth-first search, without recursion. `mark` counts the successors that it has followed.
static BlockList reverse_postorder(Graph *graph, Block *entry) {
    FOR_EACH (block, graph->blocks)
        block->mark = 0;
    BlockList finished = {0};
    BlockList path = {0};
    (*APPEND(graph, path) = entry)->mark = 1;
    while (path.count) {
        Block *block = path.items[path.count - 1];
        if (block->mark > block->successors.count) {
            *APPEND(graph, finished) = path.items[--path.count];
            continue;
        }
        Block *successor = block->successors.items[block->mark++ - 1];
        if (!successor->mark)
            (*APPEND(graph, path) = successor)->mark = 1;
    }
    BlockList order = {0};
    while (finished.count) {
        Block *block = finished.items[--finished.count];
        block->index = order.count;
        block->loop = block->outer_loop = block->dominator = NULL;
        *APPEND(graph, order) = block;
    }
    return order;
}

bool block_dominates(const Block *dominator, const Block *block) {
    while (block->dominator_depth > dominator->dominator_depth)
        block = block->dominator;
    return block == dominator;
}

Block *block_common_dominator(Block *first, Block *second) {
    while (first != second)
        if (first->dominator_depth > second->dominator_depth)
            first = first->dominator;
        else
            second = second->dominator;
    return first;
}

// Back edges do not matter in a graph whose loops have one entrance each, and no other's dominators are used.
static void find_dominator(Block *block) {
    for (uint32_t i = block->predecessors.count; i-- > 0;) {
        Block *predecessor = block->predecessors.items[i];
        if (!predecessor->mark)
            block_remove_predecessor(block, predecessor);
        else if (!is_back_edge(predecessor, block))
            block->dominator =
                block->dominator ? block_common_dominator(block->dominator, predecessor) : predecessor;
    }
    block->dominator_depth = block->dominator ? block->dominator->dominator_depth + 1 : 0;
}

// Inner loops have been found already, and are stepped over whole. What leads into the loop and comes before
// its header is a side entrance, which only the blocks of the register code can have.
static void find_loop(Graph *graph, Block *header, BlockList *work) {
    FOR_EACH (predecessor, header->predecessors)
        if (is_back_edge(predecessor, header)) {
            header->loop = header;
            *APPEND(graph, *work) = predecessor;
        }
    while (work->count) {
        Block *block = work->items[--work->count];
        if (block->index < header->index) {
            *APPEND(graph, header->side_entrances) = block;
            continue;
        }
        if (block->loop) {
            for (block = block->loop; block->outer_loop;)
                block = block->outer_loop;
            if (block == header)
                continue;
        }
        *(block->loop ? &block->outer_loop : &block->loop) = header;
        FOR_EACH (predecessor, block->predecessors)
            if (!is_back_edge(predecessor, block))
                *APPEND(graph, *work) = predecessor;
        FOR_EACH (entrance, block->side_entrances)
            *APPEND(graph, *work) = entrance;
    }
}

bool loop_contains(const Block *header, const Block *block) {
    const Block *loop = block->loop;
    while (loop && loop != header)
        loop = loop->outer_loop;
    return loop;
}

// Finishing the deepest loop first keeps each in one piece. Then comes a successor of the block just placed,
// which needs no jump, and then the likelier path, which so chooses the registers at a merge.
static bool comes_before(const Block *first, const Block *second, bool is_only_second_successor) {
    if (first->loop_depth != second->loop_depth)
        return first->loop_depth > second->loop_depth;
    if (first->is_cold != second->is_cold)
        return second->is_cold;
    if (is_only_second_successor)
        return false;
    return first->frequency != second->frequency ? first->frequency > second->frequency
                                                 : first->start < second->start;
}

// The blocks from `first_successor` on became ready with the last one.
static Block *take_best(BlockList *ready, uint32_t first_successor) {
    uint32_t best = ready->count - 1;
    for (uint32_t i = best; i-- > 0;)
        if (comes_before(ready->items[i], ready->items[best], i < first_successor && best >= first_successor))
            best = i;
    Block *block = ready->items[best];
    ready->items[best] = ready->items[--ready->count];
    return block;
}

static void measure(Graph *graph, Block *block) {
    const Block *outer = block_is_loop_header(block) ? block->outer_loop : block->loop;
    block->loop_depth = (outer ? outer->loop_depth : 0) + block_is_loop_header(block);
    if (block->loop_depth > LOOP_DEPTH_LIMIT)
        graph_refuse(graph, "loops nest too deeply");
    block->mark = 0;
    FOR_EACH (predecessor, block->predecessors)
        block->mark += !is_back_edge(predecessor, block);
}

// `mark` counts the predecessors that are still to be placed.
static BlockList arrange(Graph *graph, Block *entry) {
    BlockList order = {0};
    BlockList ready = {0};
    BlockList dead_ends = {0}; // cold ones, which would only clog the choice
    uint32_t first_successor = 0;
    for (*APPEND(graph, ready) = entry; ready.count;) {
        Block *block = *APPEND(graph, order) = take_best(&ready, first_successor);
        first_successor = ready.count;
        FOR_EACH (successor, block->successors)
            if (!is_back_edge(block, successor) && --successor->mark == 0)
                *APPEND(graph, *(successor->is_cold && !successor->successors.count ? &dead_ends : &ready)) =
                    successor;
    }
    FOR_EACH (block, dead_ends)
        *APPEND(graph, order) = block;
    for (uint32_t i = 0; i < order.count; i++)
        order.items[i]->index = i;
    return order;
}

void graph_order(Graph *graph, Block *entry) {
    graph->blocks = reverse_postorder(graph, entry);
    FOR_EACH (block, graph->blocks)
        find_dominator(block);
    BlockList work = {0};
    for (uint32_t i = graph->blocks.count; i-- > 0;)
        find_loop(graph, graph->blocks.items[i], &work);
    FOR_EACH (block, graph->blocks)
        measure(graph, block);
    estimate_frequencies(graph);
    graph->blocks = arrange(graph, entry);
}

static void absorb(Graph *graph, Block *block, Block *next) {
    block->nodes.count--; // its jump
    FOR_EACH (node, next->nodes)
        (*APPEND(graph, block->nodes) = node)->block = block;
    block->successors = next->successors;
    FOR_EACH (successor, block->successors)
        successor->predecessors.items[block_predecessor_index(successor, next)] = block;
    next->nodes.count = 0;
}

// An absorbed block is left empty, and what it dominated passes to its own dominator, which absorbed it.
void graph_join_blocks(Graph *graph) {
    uint32_t kept = 0;
    FOR_EACH (block, graph->blocks) {
        if (block->dominator && !block->dominator->nodes.count)
            block->dominator = block->dominator->dominator;
        if (block->dominator && block->predecessors.count == 1 && block->dominator->successors.count == 1 &&
            !block->phis.count) {
            absorb(graph, block->dominator, block);
            continue;
        }
        block->dominator_depth = block->dominator ? block->dominator->dominator_depth + 1 : 0;
        block->index = kept;
        graph->blocks.items[kept++] = block;
    }
    graph->blocks.count = kept;
}
