// Hands out the addresses behind virtual_reserve_below, from a low arena, and virtual_reserve, from a high
// one.
#pragma once

#include "kernel/virtual.h"

// Every reservation starts on a multiple of this, and takes whole ones.
#define ADDRESS_SPACE_GRANULE (64 * KIB)

#define LOW_ARENA_START (4 * MIB)
#define LOW_ARENA_END (64 * GIB)
#define HIGH_ARENA_SIZE (4096 * GIB)

// For the ports, once there are frames. Both addresses are multiples of the large page size.
void address_space_initialize(uintptr_t low_arena_end, uintptr_t high_arena_start);
void address_space_free(void *start, size_t size);
bool address_space_contains(uintptr_t address);
