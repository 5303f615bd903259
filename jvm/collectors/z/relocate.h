// Relocation: moving the live objects out of chosen regions while the program runs.
//
// An object is copied by whichever thread first needs it, and an atomic instruction on its entry in the
// region's forwarding table decides whose copy counts. No thread reads or writes the old copy otherwise, so
// locks and identity hashes need no care. A thread that finds no room compacts the region in place, at new
// addresses. So nobody waits for memory here, or for a thread that is not on a core.
#pragma once

#include "jvm/collectors/z/addresses.h"
#include "jvm/heap/mark_bits.h"

#define Z_COPIED_IN_PAUSE (256 * KIB) // at most, unless the heap is about to run out

typedef struct {
    Region *region;
    uint32_t users; // threads that are reading the old copies, and FORWARDING_CLOSED
    // One for each marked object, in address order; null until it has moved. The region's mark bits, which
    // stay as they are while its addresses are out of use, say which is whose.
    Ref entries[];
} Forwarding;

// By z_slot_of.
extern Forwarding **z_forwardings;
// Where the copies go.
extern Space z_survivors;

static inline bool z_is_stale(Ref ref) {
    return z_addresses.is_stale[z_slot_of(ref)];
}

static inline Ref *z_forwarding_entry(Ref stale) {
    size_t card = stale / CARD_WORDS;
    uint64_t earlier = mark_bits[card] & ((UINT64_C(1) << stale % CARD_WORDS) - 1);
    return &z_forwardings[z_slot_of(stale)]->entries[mark_offsets[card] + count_bits(earlier)];
}

// Null if the object has yet to move.
static inline Ref z_forwarded(Ref stale) {
    return __atomic_load_n(z_forwarding_entry(stale), __ATOMIC_ACQUIRE);
}

// Returns `good`.
static inline Ref z_heal_slot(Ref *slot, Ref stale, Ref good) {
    __atomic_compare_exchange_n(slot, &stale, good, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return good;
}

void z_relocate_start(void);
// The LoadBarrier's.
Ref z_heal(Ref *slot, Ref stale);
Ref z_peek(Ref stale);

// The rest is for the leader, in this order.
// Once marking has healed every reference: drops the last cycle's tables.
void z_relocate_reset(void);
// Makes the table of a region of marked objects, which is flagged REGION_CONDEMNED. False if there is no
// memory for that.
bool z_relocate_add(Region *region);
// Finds and touches the memory for the copies that the pause will make.
void z_relocate_prepare(void);
// In a pause: makes the references into those regions stale, and heals the roots that no barrier guards.
void z_relocate_begin(void);
// Returns how many regions were compacted in place.
size_t z_relocate_all(void);
