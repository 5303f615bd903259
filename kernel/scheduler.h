// Which thread runs on which core. Private to the kernel's core; preemption is deferred for every call.
//
// Each core has its own queue. A woken thread joins the queue of the core that woke it, so a
// hand-off between two threads costs one switch and no IPI. If it is still there a moment later, an idle core
// steals it. There is no tick: a core's alarm is set only for a sleeper, or for the end of a time slice while
// another thread waits.
#pragma once

#include "kernel/core.h"

// Leaves the stack that the core started on, and runs threads.
_Noreturn void scheduler_run(void);
// The first thing that a new thread does.
void scheduler_finish_switch(void);

// Switches out until scheduler_wake or `deadline`. A wake that came since the last block counts too, so
// callers loop on their own condition.
void scheduler_block(uint64_t deadline);
void scheduler_wake(KernelThread *thread);
// Lets the world stop, if another core wants that.
void scheduler_allow_stop(void);
// Switches out for good. `destroy` then runs on another stack.
_Noreturn void scheduler_exit(void (*destroy)(KernelThread *thread));

// From thread.c: gives the thread a stack, with a frame that starts `entry`.
Status thread_prepare_stack(KernelThread *thread, size_t size, void (*entry)(void));
