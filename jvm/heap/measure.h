// The heap's own way to the figures of pools.h.
#pragma once

#include "jvm/heap/collection.h"

// Pools that the plan lacks are zeroed.
void measure_pools(MemoryUsage pools[POOL_LIMIT]);
size_t measure_committed(const MemoryUsage pools[POOL_LIMIT]);
// In the stopped world.
void measure_record(const Collection *collection);
// In the JVM, with the whole cycle described as one collection.
void measure_record_cycle(const Collection *cycle);
