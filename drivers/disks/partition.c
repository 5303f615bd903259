#include "drivers/disks/partition.h"

#include <errno.h>
#include <string.h>

#include "kernel/physical.h"

// As much of a request as one transfer holds.
typedef struct {
    uint64_t sector;
    size_t sector_count;
    size_t skipped, size; // in bytes
} Piece;

char *partition_allocate_buffer(void) {
    uintptr_t frames = physical_allocate(BLOCK_TRANSFER_LIMIT, SMALL_PAGE_SIZE);
    return frames ? physical_to_pointer(frames) : NULL;
}

static bool holds(const Partition *partition, uint64_t offset, size_t size) {
    uint64_t disk_end = partition->disk->sector_count;
    return partition->first_sector <= disk_end &&
           partition->sector_count <= disk_end - partition->first_sector &&
           offset <= partition_size(partition) && size <= partition_size(partition) - offset;
}

static Piece first_piece(const Partition *partition, uint64_t offset, size_t size) {
    size_t sector_size = partition->disk->sector_size, skipped = offset % sector_size;
    size = MIN(size, BLOCK_TRANSFER_LIMIT - skipped);
    return (Piece){partition->first_sector + offset / sector_size,
                   align_up(skipped + size, sector_size) / sector_size, skipped, size};
}

Status partition_read(const Partition *partition, uint64_t offset, void *bytes, size_t size) {
    if (!holds(partition, offset, size))
        return ERANGE;
    BlockDevice *disk = partition->disk;
    for (size_t done = 0; done < size;) {
        Piece piece = first_piece(partition, offset + done, size - done);
        RETURN_IF_FAILED(disk->operations->read(disk, piece.sector, piece.sector_count, partition->buffer));
        memcpy((char *)bytes + done, partition->buffer + piece.skipped, piece.size);
        done += piece.size;
    }
    return STATUS_OK;
}

static Status write_piece(const Partition *partition, Piece piece, const char *bytes) {
    BlockDevice *disk = partition->disk;
    if (piece.skipped > 0)
        RETURN_IF_FAILED(disk->operations->read(disk, piece.sector, 1, partition->buffer));
    size_t end = piece.skipped + piece.size;
    memcpy(partition->buffer + piece.skipped, bytes, piece.size);
    memset(partition->buffer + end, 0, piece.sector_count * disk->sector_size - end);
    return disk->operations->write(disk, piece.sector, piece.sector_count, partition->buffer);
}

Status partition_write(const Partition *partition, uint64_t offset, const void *bytes, size_t size) {
    if (!partition->is_writable)
        return EROFS;
    if (!holds(partition, offset, size))
        return ERANGE;
    for (size_t done = 0; done < size;) {
        Piece piece = first_piece(partition, offset + done, size - done);
        RETURN_IF_FAILED(write_piece(partition, piece, (const char *)bytes + done));
        done += piece.size;
    }
    return STATUS_OK;
}

Status partition_flush(const Partition *partition) {
    return partition->is_writable ? partition->disk->operations->flush(partition->disk) : EROFS;
}
