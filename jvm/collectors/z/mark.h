// ZGC's marking. It finds what was reachable when it began, by the snapshot barrier, and heals every stale
// reference that it meets. Only an object's first word is marked. These are for the leader.
#pragma once

#include "jvm/collectors/z/addresses.h"
#include "jvm/heap/mark_bits.h"
#include "jvm/heap/workers.h"

// One for each concurrent thread.
extern Worker *z_markers;

void z_mark_start(void);

// Before the pause that begins marking.
void z_mark_prepare(void);
// In that pause.
void z_mark_begin(bool clears_soft_references);
// Visits the threads and the tables of roots, and traces.
void z_mark_from_roots(void);
// Traces what the program has logged since.
void z_mark_continue(void);
// In a pause: traces what is left, unless that takes long. Returns whether marking is complete.
bool z_mark_try_to_end(void);

// From any core: has these objects marked and traced. They may be null or stale.
void z_mark_add(Ref *objects, size_t count);
// For the time between two markings, when the marks must not change: what is logged waits for the second.
// That one takes all references as strong.
void z_mark_suspend(void);
void z_mark_resume(void);

// Of a region of small objects. Reading it resets it.
uint32_t z_mark_take_live_bytes(const Region *region);

// `object` is not stale.
static inline bool z_is_alive(Ref object) {
    ZMarkState state = z_addresses.mark_states[z_slot_of(object)];
    return state == Z_TAKEN_AS_ALIVE || (state == Z_SMALL_OBJECTS && mark_bits_test(object));
}
