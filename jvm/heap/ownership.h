// Copying objects without an atomic instruction.
//
// Workers that reach an object at once must agree on one copy. But what was allocated together is mostly
// reached by one worker, so the first to come to a *block* of condemned memory owns it, and claims its
// objects with plain stores. If a second comes, the block is *shared* from then on, and all use atomic
// instructions.
//
// An owner makes plain claims only during a *turn*, and looks at the block's owner before each. The second
// worker takes the block away, and then waits for the end of the turn that is under way.
#pragma once

#include "jvm/heap/workers.h"

// A worker's `as_owner`, or one of these.
typedef uint8_t Owner;
enum { OWNER_NOT_CONDEMNED, OWNER_NOBODY, OWNER_LEAVING, OWNER_SHARED, OWNER_FIRST_WORKER };

enum { BLOCK_SHIFT = 16 }; // no region is smaller

extern Owner *block_owners; // by address >> BLOCK_SHIFT

static inline Owner *ownership_entry(Ref object) {
    return &block_owners[object >> (BLOCK_SHIFT - REF_SHIFT)];
}

// To be read before the object's header.
static inline Owner ownership_of(Ref object) {
    return __atomic_load_n(ownership_entry(object), __ATOMIC_ACQUIRE);
}

// Before the first collection. False when memory has run out.
bool ownership_start(void);

// Before and after an evacuation, for each condemned region of small objects.
void ownership_offer(const Region *region);
void ownership_withdraw(const Region *region);

// Outside a turn. Afterwards the object's block is the worker's own or shared, so an atomic claim is safe.
void ownership_admit(Worker *worker, Ref object);

// The fence pairs with ownership_admit: either that sees this turn, or this turn sees the block taken away.
static inline void ownership_begin_turn(Worker *worker) {
    worker->is_turn_awaited = false;
    if (workers.active > 1)
        __atomic_fetch_add(&worker->turn, 1, __ATOMIC_SEQ_CST);
}

static inline void ownership_end_turn(Worker *worker) {
    if (workers.active > 1)
        __atomic_store_n(&worker->turn, worker->turn + 1, __ATOMIC_RELEASE);
}
