#include "drivers/fat/slots.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/fat/table.h"

enum { SLOTS_WRITTEN_AT_ONCE = BLOCK_SMALLEST_SECTOR / sizeof(FatSlot) };

static uint32_t slots_per_cluster(const FatDirectory *directory) {
    return directory->volume->cluster_size / sizeof(FatSlot);
}

static uint32_t slots_per_sector(const FatDirectory *directory) {
    return directory->volume->sector_size / sizeof(FatSlot);
}

static uint64_t slot_offset(const FatDirectory *directory, uint32_t slot) {
    return fat_cluster_offset(directory->volume, directory->clusters[slot / slots_per_cluster(directory)]) +
           slot % slots_per_cluster(directory) * sizeof(FatSlot);
}

static bool resize(void *array_address, size_t size) {
    void *grown = realloc(*(void **)array_address, size);
    if (grown)
        *(void **)array_address = grown;
    return grown != NULL;
}

// Makes room in memory for the slots of the chain's last cluster.
static Status add_last_cluster(FatDirectory *directory) {
    uint32_t added = slots_per_cluster(directory), count = directory->slot_count;
    if (count == directory->capacity) {
        uint32_t capacity = MAX(2 * count, added);
        if (!resize(&directory->slots, capacity * sizeof(FatSlot)) ||
            !resize(&directory->clusters, capacity / added * sizeof(uint32_t)) ||
            !resize(&directory->is_sector_changed, capacity / slots_per_sector(directory)))
            return fat_fail(directory->volume, ENOMEM);
        directory->capacity = capacity;
    }
    directory->clusters[count / added] = directory->chain.last;
    memset(directory->is_sector_changed + count / slots_per_sector(directory), false,
           added / slots_per_sector(directory));
    directory->slot_count += added;
    return STATUS_OK;
}

// Reading

static Status read_slots(FatDirectory *directory) {
    FatVolume *volume = directory->volume;
    for (uint32_t cluster = directory->chain.first; cluster != FAT_END_OF_CHAIN;) {
        uint32_t start = directory->slot_count;
        uint64_t offset = fat_cluster_offset(volume, cluster);
        if (start >= FAT_SLOT_LIMIT)
            return fat_fail(volume, EUCLEAN);
        directory->chain.last = cluster;
        RETURN_IF_FAILED(fat_table_follow(volume, cluster, &cluster));
        RETURN_IF_FAILED(add_last_cluster(directory));
        RETURN_IF_FAILED(fat_read_bytes(volume, offset, directory->slots + start, volume->cluster_size));
    }
    while (directory->end < directory->slot_count && directory->slots[directory->end].name[0] != 0)
        directory->end++;
    for (uint32_t i = directory->end; i < directory->slot_count; i++)
        directory->slots[i] = (FatSlot){.name = {FAT_SLOT_DELETED}};
    return STATUS_OK;
}

static FatDirectory **link_to(FatVolume *volume, FatDirectory *parent, uint32_t cluster) {
    FatDirectory **link = parent ? &parent->children : &volume->root;
    while (*link && (*link)->chain.first != cluster)
        link = &(*link)->next_sibling;
    return link;
}

Status fat_slots_load(FatVolume *volume, FatDirectory *parent, uint32_t cluster, FatDirectory **loaded) {
    FatDirectory **link = link_to(volume, parent, cluster);
    if ((*loaded = *link))
        return STATUS_OK;
    if (!fat_is_cluster(volume, cluster))
        return fat_fail(volume, EUCLEAN);
    if (!(*loaded = *link = malloc(sizeof **link)))
        return fat_fail(volume, ENOMEM);
    **loaded = (FatDirectory){.volume = volume, .chain.first = cluster};
    return read_slots(*loaded);
}

void fat_slots_forget(FatDirectory *directory) {
    for (FatDirectory *child = directory->children, *next; child; child = next) {
        next = child->next_sibling;
        fat_slots_forget(child);
    }
    free(directory->slots);
    free(directory->clusters);
    free(directory->is_sector_changed);
    free(directory->index);
    free(directory);
}

// Writing

// Both are at the start of a sector.
static Status write_slots(FatDirectory *directory, uint32_t start, uint32_t end) {
    for (uint32_t next; start < end; start = next) {
        next = MIN(end, align_up(start + 1, slots_per_cluster(directory)));
        RETURN_IF_FAILED(fat_write_bytes(directory->volume, slot_offset(directory, start),
                                         directory->slots + start, (next - start) * sizeof(FatSlot)));
    }
    return STATUS_OK;
}

// The blank slots are written at once, so they are there before the commit links their cluster.
static Status grow(FatDirectory *directory) {
    uint32_t start = directory->slot_count;
    if (start >= FAT_SLOT_LIMIT)
        return EMLINK;
    RETURN_IF_FAILED(fat_table_extend(directory->volume, &directory->chain, 1, &(uint32_t){0}));
    RETURN_IF_FAILED(add_last_cluster(directory));
    for (uint32_t i = start; i < directory->slot_count; i++)
        directory->slots[i] = (FatSlot){.name = {FAT_SLOT_DELETED}};
    directory->end = directory->slot_count;
    return start > 0 ? write_slots(directory, start, directory->slot_count) : STATUS_OK;
}

static void describe_dots(FatSlot *slot, size_t count, uint32_t cluster, time_t time) {
    *slot = (FatSlot){.attributes = FAT_IS_DIRECTORY};
    memset(slot->name, ' ', sizeof slot->name);
    memset(slot->name, '.', count);
    fat_slot_describe(slot, cluster, 0, time);
}

Status fat_slots_create(FatDirectory *parent, time_t time, FatDirectory **created) {
    FatVolume *volume = parent->volume;
    RETURN_IF_FAILED(fat_table_check_room(volume, 1));
    FatDirectory *directory = *created = malloc(sizeof *directory);
    if (!directory)
        return fat_fail(volume, ENOMEM);
    *directory = (FatDirectory){.volume = volume, .next_sibling = parent->children};
    parent->children = directory;
    RETURN_IF_FAILED(grow(directory));
    describe_dots(&directory->slots[0], 1, directory->chain.first, time);
    describe_dots(&directory->slots[1], 2, parent == volume->root ? 0 : parent->chain.first, time);
    return write_slots(directory, 0, directory->slot_count);
}

Status fat_slots_delete(FatDirectory *parent, FatDirectory *directory) {
    Status status = fat_table_free_later(parent->volume, directory->chain.first,
                                         directory->slot_count / slots_per_cluster(directory));
    *link_to(parent->volume, parent, directory->chain.first) = directory->next_sibling;
    fat_slots_forget(directory);
    return status;
}

// Before the first change, so that only what the disk already has is written early.
static Status remove_end(FatDirectory *directory) {
    uint32_t start = align_down(directory->end, slots_per_sector(directory));
    directory->end = directory->slot_count;
    return write_slots(directory, start, directory->slot_count);
}

FatSlot *fat_slots_edit(FatDirectory *directory, uint32_t slot) {
    remove_end(directory); // if this fails, nothing more is written
    directory->is_sector_changed[slot / slots_per_sector(directory)] = true;
    directory->has_changes = directory->volume->has_changes = true;
    return &directory->slots[slot];
}

Status fat_slots_allocate(FatDirectory *directory, unsigned count, uint32_t *first) {
    RETURN_IF_FAILED(remove_end(directory));
    *first = directory->next_fit;
    for (uint32_t slot = *first; slot - *first < count; slot++) {
        if (slot == directory->slot_count)
            RETURN_IF_FAILED(grow(directory));
        if (directory->slots[slot].name[0] != FAT_SLOT_DELETED)
            *first = slot + 1;
        else if (slot % SLOTS_WRITTEN_AT_ONCE == 0 && count <= SLOTS_WRITTEN_AT_ONCE)
            *first = slot;
    }
    directory->next_fit = *first + count;
    return STATUS_OK;
}

static Status write_changed_sectors(FatDirectory *directory) {
    uint32_t size = slots_per_sector(directory), count = directory->slot_count / size;
    for (uint32_t start = 0, end; start < count; start = end + 1) {
        for (end = start; end < count && directory->is_sector_changed[end]; end++)
            directory->is_sector_changed[end] = false;
        RETURN_IF_FAILED(write_slots(directory, start * size, end * size));
    }
    directory->has_changes = false;
    return STATUS_OK;
}

Status fat_slots_write_changes(FatDirectory *directory) {
    for (FatDirectory *child = directory->children; child; child = child->next_sibling)
        RETURN_IF_FAILED(fat_slots_write_changes(child));
    return directory->has_changes ? write_changed_sectors(directory) : STATUS_OK;
}
