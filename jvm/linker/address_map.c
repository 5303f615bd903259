// Open addressing with linear probing, at most half full.
#include "jvm/linker/address_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

static uint32_t home_of(const AddressMap *map, const void *key) {
    return address_hash(key) & (map->capacity - 1);
}

// The key's slot, or the free one where it belongs.
static AddressMapSlot *probe(const AddressMap *map, const void *key) {
    uint32_t i = home_of(map, key);
    while (map->slots[i].key && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static bool grow(AddressMap *map) {
    AddressMap larger = {.capacity = MAX(2 * map->capacity, FIRST_CAPACITY), .count = map->count};
    larger.slots = calloc(larger.capacity, sizeof(AddressMapSlot));
    if (!larger.slots)
        return false;
    FOR_EACH_SLOT(slot, map) {
        *probe(&larger, slot->key) = *slot;
    }
    free(map->slots);
    *map = larger;
    return true;
}

void *address_map_get(const AddressMap *map, const void *key) {
    return map->count ? probe(map, key)->value : NULL;
}

bool address_map_make_room(AddressMap *map) {
    return 2 * (map->count + 1) <= map->capacity || grow(map);
}

bool address_map_put(AddressMap *map, void *key, void *value) {
    AddressMapSlot *slot = map->capacity ? probe(map, key) : NULL;
    if (!slot || !slot->key) {
        if (!address_map_make_room(map))
            return false;
        slot = probe(map, key);
        map->count++;
    }
    *slot = (AddressMapSlot){key, value};
    return true;
}

void address_map_destroy(AddressMap *map) {
    free(map->slots);
    *map = (AddressMap){0};
}

void address_map_remove_null_values(AddressMap *map) {
    if (!map->count)
        return;
    // No probe sequence crosses a free slot, so from there each key can be put back in order.
    uint32_t start = probe(map, NULL) - map->slots;
    for (uint32_t i = 1; i < map->capacity; i++) {
        AddressMapSlot *slot = &map->slots[(start + i) & (map->capacity - 1)];
        AddressMapSlot entry = *slot;
        *slot = (AddressMapSlot){0};
        if (entry.value)
            *probe(map, entry.key) = entry;
        else if (entry.key)
            map->count--;
    }
}
