// What the loader leaves for the kernel: the one header that both include.
//
// The kernel is entered with boot services gone and interrupts off, on the page tables of `identity_cr3`,
// with a pointer to this record as its argument. Addresses here are physical.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "boot/layout.h"

// All RAM appears here. The kernel itself lies above, at the address in linker.ld.
#define DIRECT_MAP_START UINT64_C(0x400000000000)
#define DIRECT_MAP_SIZE UINT64_C(0x3F8000000000)

enum { BOOT_MARK_SIZE = 32, DEVICE_PATH_CAPACITY = 256, FIRMWARE_VENDOR_SIZE = 64 };

typedef struct {
    uint16_t year;
    uint8_t month, day, hour, minute, second; // months and days count from 1
} CalendarTime;

// Every pixel format of UEFI that has a linear buffer, given as masks over a little-endian pixel.
typedef struct {
    uint64_t address, size; // zero if there is no display, or it has no linear buffer
    uint32_t width, height;
    uint32_t pitch;      // bytes from one line to the next
    uint32_t pixel_size; // 1 to 4 bytes
    uint32_t red_mask, green_mask, blue_mask;
} BootFramebuffer;

// A file or folder that the loader read from the stick. A folder comes before what it holds.
typedef struct {
    uint64_t next;           // the address of another BootFile, or zero
    uint64_t contents, size; // page aligned
    CalendarTime modified;
    bool is_directory;
    char path[]; // UTF-8, from the stick's root, with '/' between names and none in front
} BootFile;

typedef enum {
    BOOT_PARTITION_MARKED,
    BOOT_PARTITION_NOT_GPT,     // nothing else in the record is valid but the device path
    BOOT_PARTITION_NO_ROOM,     // it is not FAT32, or has no unused reserved sector for the mark
    BOOT_PARTITION_NOT_WRITTEN, // the firmware could not write the mark: the medium is write-protected
} BootPartitionState;

// The partition that the loader came from. Copies of one image share its GUID, so the loader writes a mark
// that is new at every boot into one of FAT32's unused reserved sectors. The kernel may write to a partition
// only if the state is BOOT_PARTITION_MARKED, and its GUID, place and mark all match.
typedef struct {
    BootPartitionState state;
    uint8_t guid[16];                  // as the bytes lie in the GPT entry
    uint32_t block_size;               // the disk's
    uint64_t first_block, block_count; // on the disk
    uint64_t mark_block;               // from the partition's start; the block begins with `mark`
    uint8_t mark[BOOT_MARK_SIZE];
    // Says which controller to try first (UEFI 2.10, chapter 10). Its size is zero if it is too long.
    uint32_t device_path_size;
    uint8_t device_path[DEVICE_PATH_CAPACITY];
} BootPartition;

typedef struct {
    // The kernel's page tables, and their fourth level, which differs from CR3 under five-level paging.
    uint64_t cr3, page_table_root;
    // The same, and also all RAM at its own addresses, for starting cores and calling firmware. These two
    // are below 4 GiB.
    uint64_t identity_cr3, identity_root;

    uint64_t memory_map, memory_map_size, descriptor_size; // as GetMemoryMap gave them
    uint64_t kernel_file;
    uint64_t acpi_root_pointer; // zero if there is none
    uint64_t smbios_entry;      // SMBIOS 3's entry point, or else SMBIOS 2's, or zero
    uint64_t system_table, reset_system;
    char firmware_vendor[FIRMWARE_VENDOR_SIZE]; // ASCII, with a null after it
    uint32_t firmware_revision, uefi_revision;

    CalendarTime time;
    uint64_t time_stamp;           // the time stamp counter when `time` was read
    uint64_t time_stamp_frequency; // rough, from the firmware's Stall
    uint8_t entropy[32];           // zero if the firmware has no generator

    BootFramebuffer framebuffer;
    uint64_t first_file;     // the address of a BootFile; zero unless the machine started from a stick
    BootPartition partition; // valid only if there is a first file
} Handover;
