// What instructions take from the operand stack and leave on it.
#pragma once

#include "kernel/base.h"

// For an opcode in its general form: a descriptor such as "II:I" for iadd, with the operands before the colon
// and the result after it. I, J, F and D are as in a descriptor, and A is any reference. NULL for an
// instruction whose effect depends on its constant, or that rearranges the stack.
const char *stack_effect_of(uint8_t opcode);

// The instructions from pop to swap take `upper` slots off the stack, and then `lower` slots.
typedef struct {
    const char *name;
    uint8_t upper, lower;
    const char *result; // what they push: U for the upper slots and L for the lower
} StackShuffle;

const StackShuffle *stack_shuffle_of(uint8_t opcode);
