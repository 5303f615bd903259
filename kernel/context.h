// Saving and restoring a thread's registers: the two routines of context.asm, which both ports share.
#pragma once

#include "kernel/base.h"

enum { DEFAULT_MXCSR = 0x1F80, DEFAULT_X87_CONTROL = 0x37F };

// What context_switch leaves on the stack of a thread that is switched out.
typedef struct {
    uint32_t mxcsr, x87_control;
    uint64_t r15, r14, r13, r12, rbx, rbp;
    void (*resume)(void);
} SwitchFrame;

void context_switch(void **saved_stack_pointer, void *next_stack_pointer);

// Where a handler sends a thread that may have been anywhere. It steps over the red zone, saves every
// register that a call may change, calls core_run_diversion, and goes back.
void context_diverted(void);
void core_run_diversion(uintptr_t *resume_address);

// Sizes the area for the vector registers. The port calls it once it has enabled them.
void context_initialize(void);
