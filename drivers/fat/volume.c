// Mounting, and the order of a commit.
#include "drivers/fat/volume.h"

#include <errno.h>
#include <stdlib.h>

#include "drivers/fat/slots.h"
#include "drivers/fat/table.h"

enum { BOOT_SIGNATURE = 0xaa55, LEAD_SIGNATURE = 0x41615252, INFORMATION_SIGNATURE = 0x61417272 };
enum { FLAG_ACTIVE_TABLE = 0x0f, FLAG_NOT_MIRRORED = 0x80, CLUSTER_END_LIMIT = 0x0ffffff7 };

Status fat_fail(FatVolume *volume, Status status) {
    if (volume->failure == STATUS_OK)
        volume->failure = status;
    return volume->failure;
}

Status fat_failure(const FatVolume *volume) {
    return volume->failure;
}

Status fat_read_bytes(FatVolume *volume, uint64_t offset, void *bytes, size_t size) {
    RETURN_IF_FAILED(volume->failure);
    return fat_fail(volume, partition_read(&volume->partition, offset, bytes, size));
}

Status fat_write_bytes(FatVolume *volume, uint64_t offset, const void *bytes, size_t size) {
    RETURN_IF_FAILED(volume->failure);
    volume->has_changes = true;
    return fat_fail(volume, partition_write(&volume->partition, offset, bytes, size));
}

// Mounting

static bool is_power_of_two(unsigned value) {
    return __builtin_popcount(value) == 1;
}

static bool is_fat32(const FatBootSector *boot, const Partition *partition) {
    return boot->signature == BOOT_SIGNATURE && is_power_of_two(boot->sector_size) &&
           boot->sector_size >= partition->disk->sector_size && boot->sector_size <= BLOCK_LARGEST_SECTOR &&
           is_power_of_two(boot->sectors_per_cluster) && boot->reserved_sectors > 0 &&
           boot->table_count > 0 && boot->root_entries == 0 && boot->short_table_sectors == 0 &&
           boot->version == 0;
}

static Status lay_out(FatVolume *volume, const FatBootSector *boot) {
    uint64_t sector_size = volume->sector_size = boot->sector_size;
    uint64_t size = (boot->short_sector_count ? boot->short_sector_count : boot->sector_count) * sector_size;
    bool is_mirrored = !(boot->flags & FLAG_NOT_MIRRORED);
    unsigned active = is_mirrored ? 0 : boot->flags & FLAG_ACTIVE_TABLE;
    volume->cluster_size = boot->sectors_per_cluster * sector_size;
    volume->table_size = boot->table_sectors * sector_size;
    volume->table_count = is_mirrored ? boot->table_count : 1;
    volume->table_offset = boot->reserved_sectors * sector_size + active * volume->table_size;
    volume->data_offset = boot->reserved_sectors * sector_size + boot->table_count * volume->table_size;
    if (size > partition_size(&volume->partition) || volume->data_offset >= size ||
        active >= boot->table_count)
        return EUCLEAN;
    uint64_t cluster_end = FAT_FIRST_CLUSTER + (size - volume->data_offset) / volume->cluster_size;
    volume->cluster_end = MIN(MIN(cluster_end, volume->table_size / sizeof(uint32_t)), CLUSTER_END_LIMIT);
    volume->root_cluster = boot->root_cluster;
    if (boot->information_sector < boot->reserved_sectors)
        volume->information_offset = boot->information_sector * sector_size;
    return fat_is_cluster(volume, volume->root_cluster) ? STATUS_OK : EUCLEAN;
}

static Status read_information(FatVolume *volume, FatInformation *information) {
    return fat_read_bytes(volume, volume->information_offset, information, sizeof *information);
}

static void note_hints(FatVolume *volume, const FatInformation *information) {
    volume->written_hints[0] = information->free_count;
    volume->written_hints[1] = information->next_free;
}

static bool has_hints(const FatVolume *volume, uint32_t free_count, uint32_t next_free) {
    return free_count == volume->written_hints[0] && next_free == volume->written_hints[1];
}

static Status read_hints(FatVolume *volume) {
    FatInformation information;
    RETURN_IF_FAILED(read_information(volume, &information));
    if (information.lead_signature != LEAD_SIGNATURE || information.signature != INFORMATION_SIGNATURE)
        volume->information_offset = 0;
    else
        note_hints(volume, &information);
    volume->free_count = volume->information_offset ? information.free_count : UINT32_MAX;
    volume->next_free = volume->information_offset ? information.next_free : FAT_FIRST_CLUSTER;
    return STATUS_OK;
}

static Status read_layout(FatVolume *volume) {
    FatBootSector boot;
    RETURN_IF_FAILED(fat_read_bytes(volume, 0, &boot, sizeof boot));
    RETURN_IF_FAILED(is_fat32(&boot, &volume->partition) ? lay_out(volume, &boot) : EUCLEAN);
    RETURN_IF_FAILED(read_hints(volume));
    return fat_table_create(volume);
}

Status fat_mount(const Partition *partition, FatVolume **mounted) {
    FatVolume *volume = malloc(sizeof *volume);
    if (!volume)
        return ENOMEM;
    *volume = (FatVolume){.partition = *partition, .commit_number = 1};
    Status status = read_layout(volume);
    if (status == STATUS_OK)
        *mounted = volume;
    else
        fat_unmount(volume);
    return status;
}

void fat_unmount(FatVolume *volume) {
    if (volume->root)
        fat_slots_forget(volume->root);
    fat_table_destroy(volume);
    free(volume);
}

Status fat_check_presence(FatVolume *volume) {
    SPIN_GUARD(&volume->lock);
    FatInformation information;
    RETURN_IF_FAILED(read_information(volume, &information));
    bool is_same = has_hints(volume, information.free_count, information.next_free);
    return is_same || !volume->information_offset ? STATUS_OK : fat_fail(volume, ESTALE);
}

// Committing

static Status write_hints(FatVolume *volume) {
    FatInformation information;
    uint32_t next_free = fat_is_cluster(volume, volume->next_free) ? volume->next_free : FAT_FIRST_CLUSTER;
    if (!volume->information_offset || has_hints(volume, volume->free_count, next_free))
        return STATUS_OK;
    RETURN_IF_FAILED(read_information(volume, &information));
    information.free_count = volume->free_count;
    information.next_free = next_free;
    note_hints(volume, &information);
    return fat_write_bytes(volume, volume->information_offset, &information, sizeof information);
}

static Status write_names(FatVolume *volume) {
    return volume->root ? fat_slots_write_changes(volume->root) : STATUS_OK;
}

static Status write_freed_and_hints(FatVolume *volume) {
    RETURN_IF_FAILED(fat_table_write_freed(volume));
    return write_hints(volume);
}

// Each step refers only to what the steps before it have made durable, so its writes may land in any order.
Status fat_commit(FatVolume *volume) {
    static Status (*const steps[])(FatVolume *) = {fat_table_write_new_chains, fat_table_write_links,
                                                   write_names, write_freed_and_hints};
    SPIN_GUARD(&volume->lock);
    if (volume->failure != STATUS_OK || !volume->has_changes)
        return volume->failure;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        RETURN_IF_FAILED(steps[i](volume));
        if (volume->has_changes)
            RETURN_IF_FAILED(fat_fail(volume, partition_flush(&volume->partition)));
        volume->has_changes = false;
    }
    volume->commit_number++;
    return STATUS_OK;
}
