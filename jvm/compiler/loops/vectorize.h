// What a VECTOR_LOOP does in each round, as the vectoriser hands it to the code generator.
#pragma once

#include "jvm/compiler/passes.h"

enum {
    VECTOR_STEP_LIMIT = 48,
    VECTOR_REGISTER_LIMIT = 14,
    VECTOR_STREAM_LIMIT = 8, // each takes a general register
    VECTOR_REDUCTION_LIMIT = 4,
};

// The node's first inputs: the counter's first value, and a long that it stays below.
enum { VECTOR_START, VECTOR_LIMIT };

typedef enum __attribute__((packed)) {
    // These two come before the loop, and take the node's `input`.
    LANES_BROADCAST,
    LANES_REDUCTION, // gets the lanes of `next` after each round; the VECTOR_RESULT joins them by `joined_by`
    // For these two, `input` is the address that a counter of zero would reach, less `displacement`.
    LANES_LOAD,
    LANES_STORE,
    LANES_COUNTER,
    LANES_CONVERT, // from the type of its operand; to an int, only what is in range or below it
    LANES_SQRT,
    LANES_ROUND,      // `number`: the Operation
    LANES_SHIFT_LEFT, // by `number`, or by its second operand if it has one
    LANES_SHIFT_RIGHT,
    LANES_SHIFT_RIGHT_SIGNED,
    LANES_ADD,
    LANES_SUBTRACT,
    LANES_MULTIPLY,
    LANES_DIVIDE,
    LANES_AND,
    LANES_OR,
    LANES_XOR,
    LANES_MINIMUM, // a < b ? a : b
    LANES_MAXIMUM, // a > b ? a : b
    // These yield masks.
    LANES_EQUAL,
    LANES_LESS,
    LANES_LESS_EQUAL,
    LANES_UNORDERED,
    LANES_MULTIPLY_ADD,
} LaneOperation;

typedef struct VectorStep {
    LaneOperation operation, joined_by;
    BasicType type, memory_type;
    uint8_t lanes; // the number of its register
    uint16_t input;
    int32_t number, displacement;
    const struct VectorStep *operands[3], *next;
    const struct VectorStep *reduction; // whose value so far is part of this one
} VectorStep;

typedef struct VectorProgram {
    // Where a loop works on bytes or shorts alone, ints are cut down to those.
    uint8_t int_size, widest_size;
    uint8_t step_count, register_count;
    VectorStep steps[VECTOR_STEP_LIMIT];
} VectorProgram;

static inline unsigned lane_size(const VectorProgram *program, BasicType type) {
    return type == TYPE_INT ? program->int_size : type_size(type);
}

static inline bool step_is_invariant(const VectorStep *step) {
    return step->operation <= LANES_REDUCTION;
}

// Defined by the code generator.
unsigned vector_lane_count(const VectorProgram *program);
bool vector_step_is_supported(const VectorProgram *program, const VectorStep *step);
