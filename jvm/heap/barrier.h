// Every load and store of a reference in the heap goes through here. Nothing here collects or blocks.
#pragma once

#include "jvm/heap/object.h"
#include "jvm/heap/satb.h"

enum { CARD_SHIFT = 9, CARD_DIRTY = 1 };

// What the running collector needs; any of these together. The interpreter picks its handlers by them, and
// the compiler its code. C code always dirties the card, which is harmless to a collector that needs none.
typedef enum {
    BARRIER_NONE = 0,
    BARRIER_CARD = 1 << 0,     // after a store, dirty the slot's card
    BARRIER_SNAPSHOT = 1 << 1, // while satb_is_on, log what a store overwrites and what a weak load yields
    BARRIER_LOAD = 1 << 2,     // after a load, repair a reference to an object that has moved
} BarrierKind;
extern BarrierKind barrier_kind;

// Indexed by address >> CARD_SHIFT.
extern uint8_t *barrier_cards;

// What a collector with BARRIER_LOAD provides. The program never holds a stale reference, so it never stores
// one, and a slot that has been healed stays good until the next safepoint.
typedef struct {
    // By reference >> shift: whether the objects there have moved, or are moving. It lies below 2 GB.
    const uint8_t *is_stale;
    unsigned shift;
    // Returns the good reference, and writes it to the slot unless that has changed.
    Ref (*heal)(Ref *slot, Ref stale);
    Ref (*peek)(Ref stale); // for the verifier: where the object is now
    // While this is set, weak loads go to `load_weak`. It changes only in a stopped world.
    bool guards_weak;
    Ref (*load_weak)(Ref *slot, ReferenceStrength strength, bool keeps_alive);
} LoadBarrier;
extern LoadBarrier load_barrier;

static inline bool barrier_is_stale(Ref ref) {
    return barrier_kind & BARRIER_LOAD && load_barrier.is_stale[ref >> load_barrier.shift];
}

// Whether a trace is under way beside the program, which must tell it what it takes out of weak places.
static inline bool barrier_guards_weak(void) {
    return satb_is_on || load_barrier.guards_weak;
}

// These four are the accesses without the snapshot and load barriers, for code that has seen to those.

static inline Ref plain_load(const Ref *slot) {
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

static inline void plain_store(Ref *slot, Ref value) {
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    barrier_cards[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY;
}

// Returns what the slot held.
static inline Ref plain_compare_exchange(Ref *slot, Ref expected, Ref value) {
    if (__atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        barrier_cards[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY;
    return expected;
}

// Returns what the slot held.
static inline Ref plain_exchange(Ref *slot, Ref value) {
    Ref old = __atomic_exchange_n(slot, value, __ATOMIC_SEQ_CST);
    barrier_cards[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY;
    return old;
}

static inline Ref barrier_load(const Ref *slot) {
    Ref ref = plain_load(slot);
    return UNLIKELY(barrier_is_stale(ref)) ? load_barrier.heal((Ref *)slot, ref) : ref;
}

// Whichever thread is the first to overwrite a slot has read, here, what the snapshot holds.
static inline void barrier_before_store(const Ref *slot) {
    if (UNLIKELY(satb_is_on))
        satb_log(plain_load(slot));
}

// For an atomic instruction, which must find no stale reference in the slot.
static inline void barrier_before_update(const Ref *slot) {
    barrier_load(slot);
    barrier_before_store(slot);
}

static inline void barrier_store(Ref *slot, Ref value) {
    barrier_before_store(slot);
    plain_store(slot, value);
}

static inline Ref barrier_compare_exchange(Ref *slot, Ref expected, Ref value) {
    barrier_before_update(slot);
    return plain_compare_exchange(slot, expected, value);
}

static inline Ref barrier_exchange(Ref *slot, Ref value) {
    barrier_before_update(slot);
    return plain_exchange(slot, value);
}

// From a referent or a weak root. Without `keeps_alive` the result may only be compared.
Ref barrier_load_weak(const Ref *slot, ReferenceStrength strength, bool keeps_alive);
// From any slot of `object`, even a Reference's referent. `object` may be null, as with Unsafe.
Ref barrier_load_any(Ref object, const Ref *slot);

// The ranges may overlap.
void barrier_copy(Ref *to, const Ref *from, size_t count);
// Fills a new instance with the fields of another.
void barrier_clone(Ref copy, Ref original);

static inline Ref field_get_ref(Ref object, size_t offset) {
    return barrier_load(field_address(object, offset));
}

static inline void field_set_ref(Ref object, size_t offset, Ref value) {
    barrier_store(field_address(object, offset), value);
}

static inline Ref array_get_ref(Ref array, size_t index) {
    return barrier_load(ARRAY_ELEMENTS(Ref, array) + index);
}

static inline void array_set_ref(Ref array, size_t index, Ref value) {
    barrier_store(ARRAY_ELEMENTS(Ref, array) + index, value);
}
