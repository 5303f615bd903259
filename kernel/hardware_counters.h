// The processor's own counts. What a core counts in a stopped world, or on a collector's own thread, is kept
// apart from the rest.
#pragma once

#include "kernel/thread.h"

typedef enum {
    HARDWARE_CYCLES,
    HARDWARE_INSTRUCTIONS,
    HARDWARE_CACHE_MISSES,
    HARDWARE_TLB_MISSES,
    HARDWARE_SMIS,
    HARDWARE_COUNTER_COUNT
} HardwareCounter;

typedef struct {
    uint64_t program[HARDWARE_COUNTER_COUNT], collector[HARDWARE_COUNTER_COUNT];
} HardwareCounts;

// Once. Returns a bit for each counter that the machine has. Stops the world.
unsigned hardware_counters_start(void);
// Fills in one record for each core. Stops the world, if there is any counter.
void hardware_counters_sample(HardwareCounts *counts);
// Whether a hypervisor or another kernel lies beneath this one. Defined by the port.
bool hardware_is_shared(void);

// Before the thread is started: it collects beside the program.
void thread_count_as_collector(Thread *thread);

// For the scheduler: adds up what this core has counted since it last called, and says whose the rest is.
void hardware_counters_charge(bool is_collector_next);
