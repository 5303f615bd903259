// Device interrupts. All go to the housekeeping core, number 0.
//
// The interrupt itself only takes note. Its handler runs at that core's next preemption point, as ordinary
// kernel code: it may take spin locks, allocate, and call thread_unpark or condition_broadcast, but may not
// block. Several interrupts may merge into one call.
#pragma once

#include "kernel/base.h"

enum { INTERRUPT_LIMIT = 32, HOUSEKEEPING_CPU = 0 };

typedef void InterruptHandler(void *argument);

// `handler` is NULL for an interrupt whose only use is to end interrupt_wait_until.
Status interrupt_allocate(unsigned *number, InterruptHandler *handler, void *argument);

// Waits for a device without being switched out, so it suits spin lock holders, fault handlers and a stopped
// world. Spins briefly, then halts between device interrupts. Returns false once `deadline` has passed.
bool interrupt_wait_until(bool (*done)(void *argument), void *argument, uint64_t deadline);

// For the ports. The first is called by the housekeeping core's interrupt entry, the second by the scheduler.
void interrupt_arrived(unsigned number);
void interrupt_run_handlers(void);
