// The passes, in the order of compilation.c.
#pragma once

#include "jvm/compiler/building/source.h"

void source_read(Graph *graph);
void find_live_slots(Graph *graph);
void control_flow_build(Graph *graph);
void graph_build(Graph *graph);
void simplify(Graph *graph);
// Returns whether it removed an allocation.
bool escape_analysis(Graph *graph);
// Returns whether the graph should be simplified again.
bool optimize_loops(Graph *graph);
// Returns whether there were any.
bool expand_boxes(Graph *graph);
void sink_allocations(Graph *graph);
void convert_branches(Graph *graph);
void carry_recurrences(Graph *graph);
void vectorize(Graph *graph);
void join_neighbour_checks(Graph *graph);
void remove_dead_nodes(Graph *graph);
void graph_print(const Graph *graph);
void code_print(const CompiledCode *code);

// What one pass asks of another.

// A guess from the register code, for a loop of blocks that have no nodes yet.
bool loop_may_be_vectorized(const Graph *graph, const Block *header);

// How many copies of a loop come in front of it, and how many make one round of it.
typedef struct {
    uint8_t peeled_rounds, unrolled_rounds;
} LoopPlan;

// For the blocks of the register code; by the index of a header.
const LoopPlan *plan_loops(Graph *graph);

// Sets of alias classes, which overlap if the one node may change what the other reads.
uint64_t memory_writes(const Node *node);
uint64_t memory_reads(const Node *node);
// Whether the loop loads and stores a fixed place, whose content simplification could then keep in a phi.
bool loop_carries_memory(const Graph *graph, const Block *header);

// Brings a TEST, GUARD or BRANCH into its usual form.
void test_normalize(Node *test);
