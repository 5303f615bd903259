// Two generations, as the Serial, ParNew and Parallel plans share them: Eden and two survivor spaces,
// collected by copying, over an old generation that is marked and compacted. Sizes are counted in regions.
#pragma once

#include "jvm/heap/plan.h"

typedef struct {
    size_t young_least, young_most; // NewSize and MaxNewSize
    size_t young;                   // what the young generation should be, if the old one leaves it room
    size_t old;                     // what the old generation may reach before a full collection, likewise
} GenerationSizes;

// A plan may change these after a collection, and then calls generations_resize.
extern GenerationSizes generation_sizes;

void generations_start(void);
char *generations_allocate(Request *request);
void generations_measure(MemoryUsage pools[POOL_LIMIT]);

// The promotion guarantee: whether a young collection will do, and is likely to find room for what it
// promotes.
bool generations_young_will_do(const Collection *collection);
void generations_collect_young(Collection *collection);
// Also fits `generation_sizes.old` to what is alive.
void generations_collect_all(Collection *collection);
void generations_resize(const Collection *collection);
