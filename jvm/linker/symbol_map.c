// Open addressing with linear probing, at most half full.
#include "jvm/linker/symbol_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

static uint32_t home_of(const SymbolMap *map, const Symbol *key) {
    return symbol_address_hash(key) & (map->capacity - 1);
}

// The key's slot, or the free one where it belongs.
static SymbolMapSlot *probe(const SymbolMap *map, const Symbol *key) {
    uint32_t i = home_of(map, key);
    while (map->slots[i].key && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static bool grow(SymbolMap *map) {
    SymbolMap larger = {.capacity = MAX(2 * map->capacity, FIRST_CAPACITY), .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof(SymbolMapSlot));
    if (!larger.slots)
        return false;
    FOR_EACH_SLOT(slot, map) {
        *probe(&larger, slot->key) = *slot;
    }
    free(map->slots);
    *map = larger;
    return true;
}

void *symbol_map_get(const SymbolMap *map, const Symbol *key) {
    return map->count ? probe(map, key)->value : NULL;
}

bool symbol_map_put(SymbolMap *map, Symbol *key, void *value) {
    SymbolMapSlot *slot = map->capacity ? probe(map, key) : NULL;
    if (!slot || !slot->key) {
        if (2 * (map->count + 1) > map->capacity && !grow(map))
            return false;
        slot = probe(map, key);
        map->count++;
    }
    *slot = (SymbolMapSlot){key, value};
    return true;
}

void symbol_map_destroy(SymbolMap *map) {
    free(map->slots);
    *map = (SymbolMap){0};
}

void symbol_map_remove_null_values(SymbolMap *map) {
    if (!map->count)
        return;
    // No probe sequence crosses a free slot, so from there each key can be put back in order.
    uint32_t start = probe(map, NULL) - map->slots;
    for (uint32_t i = 1; i < map->capacity; i++) {
        SymbolMapSlot *slot = &map->slots[(start + i) & (map->capacity - 1)];
        SymbolMapSlot entry = *slot;
        *slot = (SymbolMapSlot){0};
        if (entry.value)
            *probe(map, entry.key) = entry;
        else if (entry.key)
            map->count--;
    }
}
