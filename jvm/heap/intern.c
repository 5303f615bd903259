// Open addressing over slots of roots_weak. The collector clears the slot of a dead string, and the entry
// goes when the table is next rebuilt.
#include "jvm/heap/intern.h"

#include "jvm/heap/barrier.h"
#include "jvm/heap/roots.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>

enum { SMALLEST_CAPACITY = 4096 };

typedef struct {
    Ref *slot; // NULL if the entry is empty
    uint32_t hash;
} Entry;

static SpinLock lock;
static Entry *entries;
static size_t capacity, count; // the first is a power of two

static size_t first_index(uint32_t hash) {
    return (hash * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (capacity - 1);
}

// Null if the string has died.
static Ref string_of(const Entry *entry) {
    return barrier_load_weak(entry->slot, STRENGTH_PHANTOM, true);
}

static bool holds(const Entry *entry, Ref string) {
    Ref held = string_of(entry);
    return held && string_equals(held, string);
}

// The entry of an equal string, or else an empty one. Null finds only empty ones.
static Entry *find(uint32_t hash, Ref string) {
    for (size_t i = first_index(hash);; i = (i + 1) & (capacity - 1)) {
        Entry *entry = &entries[i];
        if (!entry->slot || (string && entry->hash == hash && holds(entry, string)))
            return entry;
    }
}

static size_t capacity_for_the_living(void) {
    size_t living = 0, wanted = SMALLEST_CAPACITY;
    for (size_t i = 0; i < capacity; i++)
        living += entries[i].slot && *entries[i].slot;
    while (wanted < 3 * living)
        wanted *= 2;
    return wanted;
}

static bool rebuild(void) {
    size_t old_capacity = capacity, new_capacity = capacity_for_the_living();
    Entry *old = entries, *fresh = calloc(new_capacity, sizeof(Entry));
    if (!fresh)
        return false;
    entries = fresh;
    capacity = new_capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].slot && *old[i].slot) {
            *find(old[i].hash, 0) = old[i];
        } else if (old[i].slot) {
            root_remove(&roots_weak, old[i].slot);
            count--;
        }
    }
    free(old);
    return true;
}

static Ref find_or_add(uint32_t hash, Ref string) {
    if (3 * count >= 2 * capacity && !rebuild())
        return 0;
    Entry *entry = find(hash, string);
    if (entry->slot)
        return string_of(entry);
    *entry = (Entry){root_add(&roots_weak, string), hash};
    count += entry->slot != NULL;
    return entry->slot ? string : 0;
}

Ref intern_string(Ref string) {
    uint32_t hash = string_hash(string);
    spin_lock(&lock);
    Ref canonical = find_or_add(hash, string);
    spin_unlock(&lock);
    return canonical;
}
