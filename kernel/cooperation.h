// What the scheduler offers a collector that works beside the program.
#pragma once

#include "kernel/thread.h"

// NULL, or called on every thread that has just got a core, with preemption deferred and no spin lock held.
// It must not block. Set it in a stopped world.
extern void (*thread_resume_hook)(Thread *self);

// A preemption point that also gives up the rest of the time slice, but only to a thread that has just woken.
void thread_yield_to_woken(void);
