// A hash table keyed by symbol. Ready to use when zeroed. The caller locks, and keeps the keys alive.
#pragma once

#include "jvm/classfile/symbol.h"

typedef struct {
    Symbol *key; // NULL in a free slot
    void *value;
} SymbolMapSlot;

typedef struct {
    SymbolMapSlot *slots;
    uint32_t capacity, count;
} SymbolMap;

// Equal symbols have equal addresses, so hashing one need not read it.
static inline uint32_t symbol_address_hash(const Symbol *symbol) {
    return ((uintptr_t)symbol * 0x9e3779b97f4a7c15) >> 32;
}

// NULL if the key is absent.
void *symbol_map_get(const SymbolMap *map, const Symbol *key);
// Adds or replaces. False when memory has run out.
bool symbol_map_put(SymbolMap *map, Symbol *key, void *value);
// Removes the keys whose values have been set to NULL, without reading them.
void symbol_map_remove_null_values(SymbolMap *map);
void symbol_map_destroy(SymbolMap *map);

#define FOR_EACH_SLOT(slot, map)                                                                    \
    for (SymbolMapSlot *slot = (map)->slots; slot && slot < (map)->slots + (map)->capacity; slot++) \
        if (slot->key)
