// Pauses: stopping the world, collecting, and reporting afterwards. For threads in the JVM.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/runtime/exceptions.h"

void pause_enable(void);
bool pause_is_enabled(void);

// Does nothing while collection is not enabled.
void pause_collect(CollectionCause cause, Effort effort);

// An allocation that has found no room.
typedef struct Shortage {
    size_t size;
    // Leaves what it allocates in a root. It runs before the other cores resume, so none can take the room.
    bool (*retry)(struct Shortage *shortage);
    OutOfMemoryKind failure; // OUT_OF_HEAP, unless the collector finds another reason
} Shortage;

// Collects, with more and more effort, until `retry` succeeds. False if it never does.
bool pause_relieve(JavaThread *thread, Shortage *shortage);
