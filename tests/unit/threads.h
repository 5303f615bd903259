// Threads for unit tests.
#pragma once

#include "kernel/thread.h"

typedef struct {
    void (*function)(unsigned number, void *argument);
    void *argument;
    Thread *joiner;
    _Atomic unsigned next_number, running_count;
} ThreadGroup;

// Each thread gets a number of its own, from 0. The thread that starts a group joins it.
void group_start(ThreadGroup *group, unsigned count, void (*function)(unsigned, void *), void *argument);
void group_join(ThreadGroup *group);
void group_run(unsigned count, void (*function)(unsigned, void *), void *argument);

// Lets other threads run for a moment.
void test_nap(void);
