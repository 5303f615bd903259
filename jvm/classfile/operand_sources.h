// Which instruction pushed each slot of the operand stack, for NullPointerException messages. It follows
// HotSpot's analysis, which stops as soon as it reaches the instruction of interest. Never blocks or
// collects.
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/classfile/class.h"

enum { SOURCE_UNKNOWN = UINT16_MAX }; // paths from different instructions meet

// The state before an instruction.
typedef struct {
    uint64_t written_locals; // a bit for each of the first 64 that may have been stored to
    uint32_t size;
    uint16_t sources[]; // a bci for each slot, from the bottom
} OperandSources;

// Returns a table by bci, in `arena`, or NULL when memory has run out. It has NULL for instructions that the
// analysis did not reach. The method is verified or trusted.
OperandSources **operand_sources_find(Arena *arena, const Method *method, uint32_t last_bci);

// How many slots the instruction at `bci` takes. Not for the instructions from pop to swap.
unsigned operand_slots_taken(const Method *method, uint32_t bci);
