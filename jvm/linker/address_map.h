// A hash table keyed by address, such as a symbol's. Ready to use when zeroed. The caller locks, and keeps
// the keys alive.
#pragma once

#include "kernel/base.h"

typedef struct {
    void *key; // NULL in a free slot
    void *value;
} AddressMapSlot;

typedef struct {
    AddressMapSlot *slots;
    uint32_t capacity, count;
} AddressMap;

static inline uint32_t address_hash(const void *address) {
    return ((uintptr_t)address * 0x9e3779b97f4a7c15) >> 32;
}

// NULL if the key is absent.
void *address_map_get(const AddressMap *map, const void *key);
// Adds or replaces. False when memory has run out.
bool address_map_put(AddressMap *map, void *key, void *value);
// So that the next address_map_put cannot fail. False when memory has run out.
bool address_map_make_room(AddressMap *map);
// Removes the keys whose values have been set to NULL, without reading them.
void address_map_remove_null_values(AddressMap *map);
void address_map_destroy(AddressMap *map);

#define FOR_EACH_SLOT(slot, map)                                                                     \
    for (AddressMapSlot *slot = (map)->slots; slot && slot < (map)->slots + (map)->capacity; slot++) \
        if (slot->key)
