// What each core is doing, for the live view.
#pragma once

#include "kernel/thread.h"

// The caller has stopped the world. The thread that the core has left for that, or NULL if it was idle. For
// the caller's own core, the thread that is waiting to have it back.
const Thread *activity_thread(unsigned cpu);
// Nanoseconds without a thread to run. They include what the core does for a world that another has stopped.
uint64_t activity_idle_time(unsigned cpu);
// Whether the thread collects beside the program.
bool activity_is_collector(const Thread *thread);
