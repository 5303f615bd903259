// The interrupt vectors, and each core's descriptor tables.
//
// All compiled code uses the red zone below its stack pointer, so every vector switches to a stack of the
// interrupt stack table. Handlers run with interrupts off, and so do not nest.
#pragma once

#include "kernel/base.h"

enum {
    VECTOR_NMI = 2, // freezes the core
    VECTOR_GENERAL_PROTECTION = 13,
    VECTOR_PAGE_FAULT = 14,
    EXCEPTION_COUNT = 32,
    VECTOR_FIRST_DEVICE = 0x80, // INTERRUPT_LIMIT of them
    VECTOR_TIMER = 0xE0,
    VECTOR_REQUEST, // another core wants this one to wake, reschedule or stop
    VECTOR_SHOOTDOWN,
    VECTOR_SPURIOUS = 0xFF,
    VECTOR_COUNT,
};

// What entry.asm and the processor have pushed.
typedef struct {
    uint64_t rbp, vector, error_code;
    uint64_t rip, cs, rflags, rsp, ss;
} InterruptFrame;

void vectors_dispatch(InterruptFrame *frame);

typedef struct __attribute__((packed)) {
    uint32_t reserved;
    uint64_t privileged_stacks[3], reserved_too;
    uint64_t interrupt_stacks[7], reserved_also;
    uint16_t reserved_last, io_map_offset;
} TaskState;

_Static_assert(sizeof(TaskState) == 104, "Intel SDM volume 3, figure 8-11");

// A page fault may happen in an interrupt handler, and another exception in either.
enum { STACK_INTERRUPTS, STACK_PAGE_FAULTS, STACK_EXCEPTIONS, STACK_COUNT, INTERRUPT_STACK_SIZE = 20 * 1024 };

typedef struct {
    _Alignas(16) char stacks[STACK_COUNT][INTERRUPT_STACK_SIZE];
    uint64_t segments[4];
    TaskState task_state;
} DescriptorTables;

// Once, before any core loads its tables.
void descriptors_initialize(void);
void descriptors_load(DescriptorTables *tables);
