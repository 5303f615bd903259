// The register code, as the compiler reads it. source.c, live_slots.c and loop_entry.c answer for it.
#pragma once

#include "jvm/compiler/graph/ir.h"

// Where an exception handler starts, and where it finds the exception.
typedef struct Catcher {
    uint32_t instruction, slot;
    const Class *type; // that it catches; NULL if compiled code cannot enter it or test for it
} Catcher;

// A jump or an exception, as its target sees it.
typedef struct SourceEdge {
    uint32_t from;
    const Catcher *catcher; // NULL for a jump
    const struct SourceEdge *next;
} SourceEdge;

typedef struct SourceInstruction {
    Instruction instruction;
    Operation operation;
    BasicType type;
    bool is_unresolved, is_visited, is_volatile, needs_fence, holds_lock, has_met_null, has_thrown;
    bool is_caught;         // by compiled code
    bool has_class_profile; // see profile_note_class
    bool catches_lack_of_memory;
    uint16_t catcher_count;
    Catcher *catchers;
    const SourceEdge *arrivals;
    uint32_t *live; // a bit for each slot that it or a later instruction reads
} SourceInstruction;

// Where control can go from an instruction: a branch's target and then what follows it, or a switch's arms.
static inline uint32_t source_successor_count(const Graph *graph, uint32_t index) {
    const SourceInstruction *source = &graph->source[index];
    unsigned traits = operation_traits(source->operation);
    return operation_is_switch(source->operation) ? source->instruction.table->count + 1
                                                  : (uint32_t) !!(traits & JUMPS) + !(traits & ENDS);
}

static inline uint32_t source_successor(const Graph *graph, uint32_t index, uint32_t which) {
    const SourceInstruction *source = &graph->source[index];
    if (operation_is_switch(source->operation))
        return (uint32_t)(source->instruction.table->arms[which].target - graph->code->instructions);
    bool is_target = operation_traits(source->operation) & JUMPS && which == 0;
    return is_target ? (uint32_t)(source->instruction.target - graph->code->instructions) : index + 1;
}

static inline bool source_writes_slot(const SourceInstruction *source) {
    return operation_traits(source->operation) & WRITES && source->type != TYPE_VOID;
}

// How often it has gone there; at least 1 if compiled code must provide for that.
uint32_t source_edge_count(const Graph *graph, uint32_t index, uint32_t which);
// The slots that an exception at the instruction needs. NULL if it would just leave the method.
const uint32_t *source_live_on_throw(Graph *graph, uint32_t index);
// Whether an exception there would have more to do than leave the method.
bool source_is_protected(const Graph *graph, uint32_t index);

typedef struct {
    BasicType type;
    Node *constant; // if it holds that on every path
} SlotOrigin;

// Of a slot that is live at the instruction.
SlotOrigin source_slot_origin(Graph *graph, uint32_t index, uint32_t slot);
