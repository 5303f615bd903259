#include "jvm/heap/collection.h"

#include "jvm/options/options.h"
#include "kernel/clock.h"

unsigned collection_choose_tenuring_threshold(Collection *collection, size_t survivor_limit) {
    size_t desired = regions_bytes(survivor_limit) * options.target_survivor_ratio / 100, total = 0;
    unsigned age = 1;
    while (age < AGE_COUNT && (total += collection->bytes_by_age[age]) <= desired)
        age++;
    collection->desired_survivor_bytes = MAX(desired, (size_t)1);
    return collection->tenuring_threshold = MIN(age, options.max_tenuring_threshold);
}

void collection_end_phase(Collection *collection, const char *name) {
    uint64_t now = clock_monotonic();
    if (collection->phase_count < PHASE_LIMIT)
        collection->phases[collection->phase_count++] = (Phase){name, collection->phase_start, now};
    collection->phase_start = now;
}
