// Which thread holds which lock, and which waits for which. Only for a stopped world. Nothing here collects.
#pragma once

#include "jvm/interpreter/stack_walk.h"
#include "jvm/linker/address_map.h"
#include "jvm/threads/java_thread.h"

// The monitor that it is entering or waiting on, or the blocker on which it is parked, or null.
Ref lock_graph_awaited(const JavaThread *thread);
// Maps each monitor that is held to its thread. The caller destroys the map. False when memory has run out.
bool lock_graph_find_owners(AddressMap *owners);
// The thread that holds the monitor or ownable synchronizer that `thread` awaits, or NULL.
JavaThread *lock_graph_awaited_thread(const AddressMap *owners, const JavaThread *thread);
// Null unless `object` is an AbstractOwnableSynchronizer with an owner.
Ref lock_graph_synchronizer_owner(Ref object);

// Pairs a thread's visible frames, newest first, with the entries of its lock stack that each one made.
typedef struct {
    StackWalk stack;
    const LockRecord *first, *end; // this frame's entries
    const JavaThread *thread;
} LockWalk;

LockWalk lock_walk_start(const JavaThread *thread);
bool lock_walk_next(LockWalk *walk);

// Calls `visit` for each thread of each cycle, in the order in which they wait for each other. False when
// memory has run out.
typedef void DeadlockVisitor(void *argument, JavaThread *thread, JavaThread *awaited, bool starts_cycle);
bool lock_graph_find_deadlocks(bool only_monitors, DeadlockVisitor *visit, void *argument);
