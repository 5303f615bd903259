// A range of a disk's sectors, and the only code that writes to a disk. Offsets count bytes from the range's
// start. Its user locks it. Nothing here blocks.
#pragma once

#include "drivers/block.h"

typedef struct {
    BlockDevice *disk;
    uint64_t first_sector, sector_count;
    bool is_writable; // set by drivers/disks/boot_partition.c alone
    char *buffer;     // from partition_allocate_buffer
} Partition;

// What all transfers pass through, since devices need contiguous memory. NULL when out of memory.
char *partition_allocate_buffer(void);

static inline uint64_t partition_size(const Partition *partition) {
    return partition->sector_count * partition->disk->sector_size;
}

// These fail with ERANGE, and transfer nothing, unless all of the bytes lie in the partition.
Status partition_read(const Partition *partition, uint64_t offset, void *bytes, size_t size);
// The first sector keeps what lies before `offset`. The last is filled up with zeros.
Status partition_write(const Partition *partition, uint64_t offset, const void *bytes, size_t size);
Status partition_flush(const Partition *partition);
