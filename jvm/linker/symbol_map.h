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

// NULL if the key is absent.
void *symbol_map_get(const SymbolMap *map, const Symbol *key);
// Adds or replaces. False when memory has run out.
bool symbol_map_put(SymbolMap *map, Symbol *key, void *value);
void symbol_map_remove(SymbolMap *map, const Symbol *key);
void symbol_map_destroy(SymbolMap *map);

#define FOR_EACH_SLOT(slot, map)                                                                    \
    for (SymbolMapSlot *slot = (map)->slots; slot && slot < (map)->slots + (map)->capacity; slot++) \
        if (slot->key)
