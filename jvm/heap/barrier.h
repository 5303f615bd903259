// Every load and store of a reference in the heap goes through here. Nothing here collects.
#pragma once

#include "jvm/heap/object.h"

enum { CARD_SHIFT = 9, CARD_DIRTY = 1 };

// What the running collector needs after a reference is stored. A dirty card is harmless to one that needs
// none, so only generated code has a reason to look.
typedef enum { BARRIER_NONE, BARRIER_CARD } BarrierKind;
extern BarrierKind barrier_kind;

// Indexed by address >> CARD_SHIFT.
extern uint8_t *barrier_cards;

static inline Ref barrier_load(const Ref *slot) {
    return __atomic_load_n(slot, __ATOMIC_RELAXED);
}

static inline void barrier_store(Ref *slot, Ref value) {
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    barrier_cards[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY;
}

// Returns what the slot held.
static inline Ref barrier_compare_exchange(Ref *slot, Ref expected, Ref value) {
    if (__atomic_compare_exchange_n(slot, &expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        barrier_cards[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY;
    return expected;
}

// Returns what the slot held.
static inline Ref barrier_exchange(Ref *slot, Ref value) {
    Ref old = __atomic_exchange_n(slot, value, __ATOMIC_SEQ_CST);
    barrier_cards[(uintptr_t)slot >> CARD_SHIFT] = CARD_DIRTY;
    return old;
}

// The ranges may overlap.
void barrier_copy(Ref *to, const Ref *from, size_t count);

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
