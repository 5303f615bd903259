// The firmware's memory map, once boot services are gone (UEFI 2.10, section 7.2).
#pragma once

#include "kernel/physical.h"

typedef enum {
    MEMORY_RESERVED = 0,
    MEMORY_LOADER_DATA = 2,
    MEMORY_BOOT_SERVICES_CODE = 3,
    MEMORY_BOOT_SERVICES_DATA = 4,
    MEMORY_CONVENTIONAL = 7,
} MemoryType;

enum { MEMORY_WRITE_BACK = 0x8, MEMORY_SPECIFIC_PURPOSE = 0x40000 };
#define MEMORY_RUNTIME (UINT64_C(1) << 63)

typedef struct {
    uint32_t type;
    uint64_t start, virtual_start, page_count, attributes;
} MemoryDescriptor;

_Static_assert(sizeof(MemoryDescriptor) == 40, "EFI_MEMORY_DESCRIPTOR");

// Descriptors may be longer than the structure, unsorted, empty or overlapping.
typedef struct {
    const void *descriptors;
    size_t size, descriptor_size;
} FirmwareMap;

// The free RAM within `bounds`, as sorted and disjoint ranges. What is both free and in use is in use.
size_t memory_map_free_ranges(FirmwareMap map, PhysicalRange bounds, PhysicalRange *ranges, size_t capacity);
