// The record of a concurrent cycle, for the log, the timeline and java.lang.management. The thread that leads
// the cycle calls these in the JVM, while the world runs. They may block, and so are safepoints.
//
// A cycle's pauses are Collections with `is_cycle_step` set and the cycle's `id`.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/threads/java_thread.h"

typedef struct {
    uint64_t id, start;
    CollectionCause cause;
    MemoryUsage before[POOL_LIMIT];
    size_t metaspace_before;
    size_t allocated_bytes; // by the program during the cycle; ZGC sets it for its log
    Phase phase;            // the one under way
} Cycle;

void cycle_begin(Cycle *cycle, CollectionCause cause);
// Runs `work` as a phase, unless the cycle is aborted by then. False if it is, afterwards.
bool cycle_run_phase(Cycle *cycle, const char *name, bool (*work)(void));
// The parts of that. `name` is a literal, as the log shows it: "Concurrent Mark". Phases do not nest.
void cycle_begin_phase(Cycle *cycle, const char *name);
void cycle_end_phase(Cycle *cycle);
// A cycle that a full collection has taken over is not counted.
void cycle_end(Cycle *cycle, bool is_aborted);

// The current thread has waited for the collector since `start`. `name` is a literal: "Allocation Stall".
void cycle_report_stall(JavaThread *thread, const char *name, uint64_t start);
