// Pauses: stopping the world, collecting, and reporting afterwards. For threads in the JVM.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/runtime/exceptions.h"

void pause_enable(void);
bool pause_is_enabled(void);

// Collections and concurrent cycles are numbered together.
uint64_t pause_next_id(void);

// Whether a pause has ended whose lines are not yet in the log.
bool pause_is_unlogged(void);

// Does nothing while collection is not enabled.
void pause_collect(CollectionCause cause, Effort effort);
// The same, in a pause, whatever the plan's collect_concurrently would do.
void pause_collect_now(CollectionCause cause, Effort effort);
// For concurrent_pause. Runs `work` on a copy of `step`, if that `is_wanted` once the world has stopped.
bool pause_run_step(const Collection *step, bool (*is_wanted)(void), void (*work)(Collection *collection));

// An allocation that has found no room.
typedef struct Shortage {
    size_t size;
    // Leaves what it allocates in a root. It runs before the other cores resume, so none can take the room.
    bool (*retry)(struct Shortage *shortage);
    OutOfMemoryKind failure; // OUT_OF_HEAP, unless the collector finds another reason
} Shortage;

// Collects, with more and more effort, until `retry` succeeds. False if it never does.
bool pause_relieve(JavaThread *thread, Shortage *shortage);
