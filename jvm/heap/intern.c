// Open addressing over slots of roots_weak. The collector clears the slot of a dead string, and the entry
// goes when its table is next rebuilt. A rebuild reaches no safepoint, so there are many small tables.
#include "jvm/heap/intern.h"

#include "jvm/heap/barrier.h"
#include "jvm/heap/roots.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>

enum { TABLE_BITS = 8, SMALLEST_CAPACITY = 16 };

typedef struct {
    Ref *slot; // NULL if the entry is empty
    uint32_t hash;
} Entry;

typedef struct {
    SpinLock lock;
    Entry *entries;
    uint32_t capacity, count; // the first is a power of two
} Table;

static Table tables[1 << TABLE_BITS];

// Its top bits choose the table, and those from the middle up the entry.
static uint64_t spread(uint32_t hash) {
    return hash * UINT64_C(0x9e3779b97f4a7c15);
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
static Entry *find(const Table *table, uint32_t hash, Ref string) {
    for (size_t i = spread(hash) >> 32;; i++) {
        Entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->slot || (string && entry->hash == hash && holds(entry, string)))
            return entry;
    }
}

// The slots lie all over memory. Without a branch, their cache misses overlap.
static uint32_t capacity_for_the_living(const Table *table) {
    static const Ref none;
    uint32_t living = 0, wanted = SMALLEST_CAPACITY;
    for (const Entry *entry = table->entries; entry != table->entries + table->capacity; entry++) {
        const Ref *choices[] = {&none, entry->slot};
        living += *choices[entry->slot != NULL] != 0;
    }
    while (wanted < 3 * living)
        wanted *= 2;
    return wanted;
}

static bool rebuild(Table *table) {
    uint32_t old_capacity = table->capacity;
    uint32_t new_capacity = old_capacity ? capacity_for_the_living(table) : SMALLEST_CAPACITY;
    Entry *old = table->entries, *fresh = calloc(new_capacity, sizeof(Entry));
    if (!fresh)
        return false;
    table->entries = fresh;
    table->capacity = new_capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].slot && *old[i].slot) {
            *find(table, old[i].hash, 0) = old[i];
        } else if (old[i].slot) {
            root_remove(&roots_weak, old[i].slot);
            table->count--;
        }
    }
    free(old);
    return true;
}

Ref intern_string(Ref string) {
    uint32_t hash = string_hash(string);
    Table *table = &tables[spread(hash) >> (64 - TABLE_BITS)];
    SPIN_GUARD(&table->lock);
    if (3 * table->count >= 2 * table->capacity && !rebuild(table))
        return 0;
    Entry *entry = find(table, hash, string);
    if (entry->slot)
        return string_of(entry);
    *entry = (Entry){root_add(&roots_weak, string), hash};
    table->count += entry->slot != NULL;
    return entry->slot ? string : 0;
}
