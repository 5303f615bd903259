// Identifies the partition that the loader came from, and marks it. See BootPartition in handover.h.
#pragma once

#include <efi.h>

#include "boot/handover.h"

// Call once the hand-over has its time and entropy.
void partition_identify(Handover *handover, EFI_HANDLE device);

#define MARK_PREFIX "IbrikBoo"
enum { MARK_PREFIX_SIZE = sizeof MARK_PREFIX - 1 };

static inline uint64_t partition_field(const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | bytes[size];
    return value;
}

// Takes the place and the GUID from the path's last node (UEFI 2.10, section 10.3.5.1), whose fields are not
// aligned. False unless that is a GPT partition, and the only partition on the way.
static inline bool partition_read_device_path(BootPartition *partition, const uint8_t *path) {
    enum {
        LENGTH = 2,
        HEADER_SIZE = 4,
        START = 8,
        SIZE = 16,
        SIGNATURE = 24,
        SIGNATURE_TYPE = 41,
        NODE_SIZE
    };
    const uint8_t *node = path, *last = NULL;
    unsigned partition_count = 0;
    for (; node[0] != END_DEVICE_PATH_TYPE; node += partition_field(node + LENGTH, 2)) {
        if (partition_field(node + LENGTH, 2) < HEADER_SIZE)
            return false;
        partition_count += node[0] == MEDIA_DEVICE_PATH;
        last = node;
    }
    UINTN size = node + HEADER_SIZE - path;
    partition->device_path_size = size <= DEVICE_PATH_CAPACITY ? size : 0;
    __builtin_memcpy(partition->device_path, path, partition->device_path_size);
    if (partition_count != 1 || last[0] != MEDIA_DEVICE_PATH || last[1] != MEDIA_HARDDRIVE_DP ||
        node - last < NODE_SIZE || last[SIGNATURE_TYPE] != SIGNATURE_TYPE_GUID)
        return false;
    partition->first_block = partition_field(last + START, 8);
    partition->block_count = partition_field(last + SIZE, 8);
    __builtin_memcpy(partition->guid, last + SIGNATURE, sizeof partition->guid);
    return true;
}

// Zero unless the sector is FAT32's first (Microsoft's FAT specification, sections 3.1 and 3.3).
static inline unsigned partition_reserved_blocks(const uint8_t *boot_sector, uint32_t block_size) {
    enum { SECTOR_SIZE = 11, RESERVED_COUNT = 14, SHORT_FAT_SIZE = 22, FAT_SIZE = 36, SIGNATURE = 510 };
    bool is_fat32 = partition_field(boot_sector + SIGNATURE, 2) == 0xAA55 &&
                    partition_field(boot_sector + SECTOR_SIZE, 2) == block_size &&
                    !partition_field(boot_sector + SHORT_FAT_SIZE, 2) &&
                    partition_field(boot_sector + FAT_SIZE, 4);
    return is_fat32 ? partition_field(boot_sector + RESERVED_COUNT, 2) : 0;
}

// An earlier mark, or nothing but zeros.
static inline bool partition_block_is_unused(const uint8_t *block, uint32_t size) {
    bool is_marked =
        partition_field(block, MARK_PREFIX_SIZE) == partition_field((uint8_t *)MARK_PREFIX, MARK_PREFIX_SIZE);
    for (uint32_t i = is_marked ? BOOT_MARK_SIZE : 0; i < size; i++)
        if (block[i])
            return false;
    return true;
}

// One sector is written, which no file system's structure depends on, so a power cut can do no harm. `block`
// has room for one.
static inline BootPartitionState partition_write_mark(BootPartition *partition, EFI_BLOCK_IO *disk,
                                                      uint8_t *block) {
    // Before these lie the boot sectors, their backups, and Windows's boot code.
    enum { FIRST_CANDIDATE = 16, CANDIDATES_END = 64 };
    uint32_t medium = disk->Media->MediaId, size = partition->block_size;
    if (EFI_ERROR(disk->ReadBlocks(disk, medium, 0, size, block)))
        return BOOT_PARTITION_NOT_WRITTEN;
    unsigned reserved = partition_reserved_blocks(block, size);
    for (EFI_LBA number = FIRST_CANDIDATE; number < reserved && number < CANDIDATES_END; number++) {
        if (EFI_ERROR(disk->ReadBlocks(disk, medium, number, size, block)))
            return BOOT_PARTITION_NOT_WRITTEN;
        if (!partition_block_is_unused(block, size))
            continue;
        __builtin_memcpy(block, partition->mark, BOOT_MARK_SIZE);
        if (EFI_ERROR(disk->WriteBlocks(disk, medium, number, size, block)))
            return BOOT_PARTITION_NOT_WRITTEN;
        disk->FlushBlocks(disk); // whether the mark has arrived is for the kernel to see
        partition->mark_block = number;
        return BOOT_PARTITION_MARKED;
    }
    return BOOT_PARTITION_NO_ROOM;
}
