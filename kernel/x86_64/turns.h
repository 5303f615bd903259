// Several cores that take turns on one processor, for runs that must repeat exactly.
//
// QEMU's own round robin moves on to the next processor whenever the host does I/O, so it never repeats. Here
// a seed decides how long each turn is, and a turn can end at any instruction. A core's timer and pending
// interrupts are words in memory, and the processor's own timer only says when to look at them. Turns change
// hands in the interrupt handler, so a core that waits for its turn is on its own interrupt stack.
#pragma once

#include "kernel/x86_64/vectors.h"

extern bool turns_are_taken;

// On a machine with one processor, and before any other thread starts. Adds cores until there are `count`.
Status turns_start(unsigned count, uint64_t seed);

// While turns are taken, these stand in for the hardware.
void turns_send(unsigned index, unsigned vector);
void turns_arm_timer(uint64_t deadline);
// With interrupts off, which it turns on.
void turns_halt(void);
void turns_pause(void);
// Calls `take` with each vector that is for the interrupted core.
void turns_take_interrupt(const InterruptFrame *frame, void (*take)(unsigned vector));
