// The physical page allocator. A frame is named by its physical address, and all RAM is visible in one
// direct map. Free frames are never touched. Nothing here blocks or is a preemption point.
#pragma once

#include "kernel/virtual.h"

typedef struct {
    uintptr_t start, end;
} PhysicalRange;

extern uintptr_t physical_direct_map;

static inline void *physical_to_pointer(uintptr_t address) {
    return (void *)(physical_direct_map + address);
}

// Only for pointers into the direct map.
static inline uintptr_t physical_from_pointer(const void *pointer) {
    return (uintptr_t)pointer - physical_direct_map;
}

// Takes over the ranges, which are sorted, disjoint and page aligned, and do not include frame 0.
void physical_initialize(uintptr_t direct_map, const PhysicalRange *ranges, size_t count);

// Takes over more whole frames, unless they lie above all of those. For start-up.
void physical_add(uintptr_t start, size_t size);

// Contiguous, uninitialized frames, or 0. `size` is a multiple of the small page size, and `alignment` a
// power of two from the small to the large page size. Exactly a large page's worth is aligned as one.
uintptr_t physical_allocate(size_t size, size_t alignment);
// One frame, taken if need be from a reserve that is kept for what cannot fail, such as a growing stack.
uintptr_t physical_allocate_urgently(void);
// Any whole frames may be freed, however they were grouped when allocated.
void physical_free(uintptr_t start, size_t size);
