// What the loader leaves for the kernel: the one header that both include.
//
// The kernel is entered with boot services gone and interrupts off, on the page tables of `identity_cr3`,
// with a pointer to this record as its argument. Addresses here are physical.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// All RAM appears here. The kernel itself lies above, at the address in linker.ld.
#define DIRECT_MAP_START UINT64_C(0x400000000000)
#define DIRECT_MAP_SIZE UINT64_C(0x3F8000000000)

typedef struct {
    uint16_t year;
    uint8_t month, day, hour, minute, second; // months and days count from 1
} CalendarTime;

typedef struct {
    // The kernel's page tables, and their fourth level, which differs from CR3 under five-level paging.
    uint64_t cr3, page_table_root;
    // The same, and also all RAM at its own addresses, for starting cores and calling firmware. These two
    // are below 4 GiB.
    uint64_t identity_cr3, identity_root;

    uint64_t memory_map, memory_map_size, descriptor_size; // as GetMemoryMap gave them
    uint64_t kernel_file;
    uint64_t acpi_root_pointer; // zero if there is none
    uint64_t system_table, reset_system;

    CalendarTime time;
    uint64_t time_stamp;           // the time stamp counter when `time` was read
    uint64_t time_stamp_frequency; // rough, from the firmware's Stall
    uint8_t entropy[32];           // zero if the firmware has no generator
} Handover;
