// Two generations, as the Serial, ParNew, Parallel and CMS plans share them: Eden and two survivor spaces,
// collected by copying, over an old generation that is marked and compacted. Sizes are counted in regions.
#pragma once

#include "jvm/heap/evacuate.h"
#include "jvm/heap/plan.h"

typedef struct {
    size_t young_least, young_most; // NewSize and MaxNewSize
    size_t young;                   // what the young generation should be, if the old one leaves it room
    size_t old;                     // what the old generation may reach before a full collection, likewise
} GenerationSizes;

// A plan may change these after a collection, and then calls generations_resize or generations_set_limits.
extern GenerationSizes generation_sizes;
extern Space generations_eden, generations_old;

void generations_start(void);
// The same, with bounds in bytes on the young generation's first and largest sizes. NewSize overrides both.
void generations_start_within(size_t first_bound, size_t young_bound);
char *generations_allocate(Request *request);
char *generations_allocate_with(Request *request, char *(*allocate_old)(Request *request));
void generations_measure(MemoryUsage pools[POOL_LIMIT]);

// What the generations may take at present.
size_t generations_young_limit(void);
size_t generations_old_limit(void);
// Bytes; a decaying peak of what young collections have promoted.
size_t generations_expected_promotion(void);

// The promotion guarantee: whether a young collection will do, and is likely to find room for what it
// promotes.
bool generations_young_will_do(const Collection *collection);
// Makes the next young collection promote all that survives.
void generations_tenure_all(void);
// `promotion` may be NULL. Returns the bytes promoted.
size_t generations_collect_young(Collection *collection, const Promotion *promotion);
// Also fits `generation_sizes.old` to what is alive.
void generations_collect_all(Collection *collection);

// Sizes the young generation by NewRatio.
void generations_follow_old_size(void);
void generations_resize(const Collection *collection);
// When the old generation needs more than its share, the young one gives way.
void generations_set_limits(size_t old_needed);
