// A way for the hosted program to act before a thread runs on, wherever that thread was switched out.
#pragma once

#include "kernel/thread.h"

// NULL, or called on every thread that has just got a core, with preemption deferred and no spin lock held.
// It must not block. Set it in a stopped world.
extern void (*thread_resume_hook)(Thread *self);
