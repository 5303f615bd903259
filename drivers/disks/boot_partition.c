#include "drivers/disks/boot_partition.h"

#include <errno.h>
#include <string.h>

static Status examine(BootSearch *search, BlockDevice *disk) {
    const BootIdentity *identity = search->identity;
    Partition whole_disk = {.disk = disk, .sector_count = disk->sector_count, .buffer = search->buffer},
              found;
    RETURN_IF_FAILED(gpt_find(&whole_disk, identity->guid, &found));
    uint8_t mark[sizeof identity->mark];
    RETURN_IF_FAILED(partition_read(&found, identity->mark_sector * disk->sector_size, mark, sizeof mark));
    if (found.first_sector == identity->first_sector && found.sector_count == identity->sector_count &&
        memcmp(mark, identity->mark, sizeof mark) == 0) {
        search->match = found;
        search->match_count++;
    } else {
        search->has_seen_copy = true;
    }
    return STATUS_OK;
}

void boot_partition_examine(BlockDevice *disk, void *argument) {
    BootSearch *search = argument;
    if (disk->sector_size != search->identity->sector_size || disk->sector_size < BLOCK_SMALLEST_SECTOR ||
        disk->sector_size > BLOCK_LARGEST_SECTOR)
        return;
    Status status = examine(search, disk);
    if (status != STATUS_OK && status != ENOENT)
        search->failure = status;
}

static Status explain(const BootSearch *search, const char **reason) {
    if (search->match_count > 1) {
        *reason = "cannot be told from a copy of it: unplug the copy";
        return ENOTUNIQ;
    }
    if (search->failure == ETIMEDOUT)
        *reason = "was not found, and a disk or its controller does not answer";
    else if (search->failure == EUCLEAN)
        *reason = "has a damaged partition table";
    else if (search->failure != STATUS_OK)
        *reason = "was not found, and a disk could not be read";
    else if (search->has_seen_copy)
        *reason = "was not found, but only another disk with the same image";
    else
        *reason = "was not found";
    return search->failure != STATUS_OK ? search->failure : ENODEV;
}

Status boot_partition_conclude(const BootSearch *search, Partition *found, const char **reason) {
    if (search->match_count != 1)
        return explain(search, reason);
    *found = search->match;
    found->is_writable = true;
    return STATUS_OK;
}
