// One collection: what is asked of a plan, and the record of what it did.
#pragma once

#include "jvm/heap/heap.h"
#include "jvm/heap/pools.h"
#include "jvm/heap/workers.h"

typedef enum {
    EFFORT_LEAST,  // the young generation, if the plan has one and thinks that it will do
    EFFORT_FULL,   // the whole heap
    EFFORT_UTMOST, // the same, clearing all soft references and leaving no gap
} Effort;

enum { PHASE_LIMIT = 8 };

typedef struct {
    const char *name;
    uint64_t start, end;
} Phase;

// For G1's log.
typedef struct {
    size_t eden, survivor, old, humongous;
} RegionCounts;

typedef struct {
    CollectionCause cause;
    Effort effort;
    size_t needed_regions, needed_bytes; // by the allocation that is waiting

    // From the plan.
    const char *name;   // what follows "Pause" in the log; NULL for "Young" or "Full"
    bool is_cycle_step; // a pause of a concurrent cycle, whose id it has
    RegionCounts regions_before, regions_after;
    bool is_full;         // a plan with one generation need not say so
    bool has_failed;      // it ran out of room to copy into, and a full collection must follow at once
    bool ran_out_of_room; // likewise, but the heap is in order, and nothing need follow
    bool exceeds_overhead_limit;
    size_t desired_survivor_bytes; // zero unless objects aged
    unsigned tenuring_threshold;
    size_t bytes_by_age[AGE_COUNT];

    uint64_t id, start, end;
    uint64_t phase_start;
    Phase phases[PHASE_LIMIT];
    unsigned phase_count;
    MemoryUsage before[POOL_LIMIT], after[POOL_LIMIT];
    size_t metaspace_before, metaspace_after, heap_capacity;
} Collection;

// One stop of the world. It holds at most one collection of each effort.
typedef struct {
    uint64_t previous_end, requested, stopped, resumed;
    unsigned count;
    Collection collections[EFFORT_UTMOST + 1];
} Pause;

extern const char *const collection_cause_names[];

static inline const char *collection_name(const Collection *collection) {
    return collection->name ?: collection->is_full ? "Full" : "Young";
}

// After objects have aged: the lowest age up to which the survivors fill more than TargetSurvivorRatio of
// `survivor_limit` regions. Records it too.
unsigned collection_choose_tenuring_threshold(Collection *collection, size_t survivor_limit);
// Records the time since the last phase ended.
void collection_end_phase(Collection *collection, const char *name);

static inline size_t collection_used_bytes(const MemoryUsage pools[POOL_LIMIT]) {
    size_t bytes = 0;
    for (unsigned i = 0; i < POOL_LIMIT; i++)
        bytes += pools[i].used;
    return bytes;
}
