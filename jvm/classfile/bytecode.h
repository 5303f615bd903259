// Decoding bytecode, for every pass that reads it.
#pragma once

#include "jvm/classfile/class.h"

// One instruction in its general form: iload_1 and wide iload become iload; iconst_2 and bipush become
// sipush; ldc_w becomes ldc; goto_w and jsr_w become goto and jsr.
typedef struct {
    uint8_t opcode;  // JVM_OPC_*
    uint32_t length; // bytes
    uint32_t index;  // of a local variable or a constant
    int32_t value;   // sipush and iinc: the number; newarray: the type code; multianewarray: the dimensions;
                     // invokeinterface: the count; switches: how many cases
    int32_t target;  // of a branch, or a switch's default
} Bytecode;

typedef struct {
    int32_t match, target;
} SwitchCase;

// False if the opcode is unknown or the instruction runs past the end of the code.
bool bytecode_decode(Bytes code, uint32_t bci, Bytecode *decoded);
// Only its length, for a `bci` within the code. Zero where bytecode_decode fails.
uint32_t bytecode_length(Bytes code, uint32_t bci);
// Of the tableswitch or lookupswitch at `bci`.
SwitchCase bytecode_switch_case(Bytes code, uint32_t bci, uint32_t case_index);
