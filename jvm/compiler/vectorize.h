// What a VECTOR_LOOP does in each round, as the vectoriser hands it to the code generator.
#pragma once

#include "jvm/compiler/ir.h"

enum {
    VECTOR_STEP_LIMIT = 12, // each has a register of its own
    VECTOR_INPUT_LIMIT = 10,
    VECTOR_FIRST_OTHER_INPUT = 1, // after the counter's first value
};

// `left` and `right` number earlier steps, but for the first three kinds `left` numbers an input of the node.
typedef struct {
    enum { VECTOR_BROADCAST, VECTOR_LOAD, VECTOR_STORE, VECTOR_COMPUTE, VECTOR_ACCUMULATE } kind;
    Operation operation;
    BasicType type;
    uint8_t left, right;
    uint8_t distance; // of a shift
} VectorStep;

typedef struct VectorProgram {
    uint8_t element_size, step_count;
    uint32_t bounds; // a bit for each input that the counter must stay below
    VectorStep steps[VECTOR_STEP_LIMIT];
} VectorProgram;

// Defined by the code generator, for a step that computes or accumulates.
bool vector_step_is_supported(const VectorStep *step, unsigned element_size);

static inline bool operation_is_shift(Operation operation) {
    return (operation >= OP_shl_int && operation <= OP_ushr_int) ||
           (operation >= OP_shl_long && operation <= OP_ushr_long);
}
