#include "drivers/fat/entries.h"

#include <errno.h>
#include <stdlib.h>

bool fat_entry_is_at(const FatDirectory *directory, uint32_t slot) {
    const FatSlot *entry = &directory->slots[slot];
    return entry->name[0] != FAT_SLOT_DELETED && entry->name[0] != '.' && !(entry->attributes & FAT_IS_LABEL);
}

uint32_t fat_entry_name(const FatDirectory *directory, uint32_t slot, FatName *name) {
    unsigned part_count = fat_read_parts(directory->slots, slot, name);
    if (part_count == 0)
        fat_name_from_short(directory->slots[slot].name, name);
    return slot - part_count;
}

// The index. A removed entry stays in it until it is rebuilt, since what is found is compared anyway.

static void index_name(FatDirectory *directory, const FatName *name, uint32_t slot) {
    uint32_t position = fat_name_hash(name);
    while (directory->index[position % directory->index_size])
        position++;
    directory->index[position % directory->index_size] = slot + 1;
    directory->index_used++;
}

static void index_entry(FatDirectory *directory, uint32_t slot) {
    FatName name;
    if (fat_read_parts(directory->slots, slot, &name))
        index_name(directory, &name, slot);
    fat_name_from_short(directory->slots[slot].name, &name);
    index_name(directory, &name, slot);
}

// Leaves it at most half full, with one more entry.
static Status prepare_index(FatDirectory *directory) {
    if (2 * (directory->index_used + 2) <= directory->index_size)
        return STATUS_OK;
    free(directory->index);
    directory->index_used = 0;
    directory->index_size = 4 * directory->capacity;
    if (!(directory->index = calloc(directory->index_size, sizeof *directory->index)))
        return fat_fail(directory->volume, ENOMEM);
    for (uint32_t slot = 0; slot < directory->slot_count; slot++)
        if (fat_entry_is_at(directory, slot))
            index_entry(directory, slot);
    return STATUS_OK;
}

static bool has_name(const FatDirectory *directory, uint32_t slot, const FatName *wanted) {
    FatName name;
    if (!fat_entry_is_at(directory, slot))
        return false;
    if (fat_read_parts(directory->slots, slot, &name) && fat_name_equals(&name, wanted))
        return true;
    fat_name_from_short(directory->slots[slot].name, &name);
    return fat_name_equals(&name, wanted);
}

Status fat_entry_find(FatDirectory *directory, const FatName *name, uint32_t *slot) {
    RETURN_IF_FAILED(directory->volume->failure);
    RETURN_IF_FAILED(prepare_index(directory));
    for (uint32_t position = fat_name_hash(name); directory->index[position % directory->index_size];
         position++) {
        *slot = directory->index[position % directory->index_size] - 1;
        if (has_name(directory, *slot, name))
            return STATUS_OK;
    }
    return ENOENT;
}

// Adding and removing

// Tails start from the number of a slot, so that the first is nearly always unused.
static Status choose_short_name(FatDirectory *directory, const FatName *name, uint8_t *short_name) {
    FatName spelt;
    fat_name_shorten(name, 0, short_name);
    fat_name_from_short(short_name, &spelt);
    Status status =
        fat_name_equals(&spelt, name) ? fat_entry_find(directory, &spelt, &(uint32_t){0}) : STATUS_OK;
    for (unsigned number = directory->next_fit + 1; status == STATUS_OK; number++) {
        fat_name_shorten(name, number, short_name);
        fat_name_from_short(short_name, &spelt);
        status = fat_entry_find(directory, &spelt, &(uint32_t){0});
    }
    return status == ENOENT ? STATUS_OK : status;
}

Status fat_entry_add(FatDirectory *directory, const FatName *name, uint32_t *slot) {
    FatSlot entry = {0};
    RETURN_IF_FAILED(choose_short_name(directory, name, entry.name));
    unsigned part_count = fat_part_count(name, entry.name);
    RETURN_IF_FAILED(fat_slots_allocate(directory, part_count + 1, slot));
    *slot += part_count;
    *fat_slots_edit(directory, *slot) = entry;
    for (unsigned number = 1; number <= part_count; number++)
        *fat_slots_edit(directory, *slot - number) = fat_part(name, entry.name, number);
    index_entry(directory, *slot);
    return STATUS_OK;
}

void fat_entry_remove(FatDirectory *directory, uint32_t slot) {
    uint32_t first = fat_entry_name(directory, slot, &(FatName){0});
    for (uint32_t i = first; i <= slot; i++)
        fat_slots_edit(directory, i)->name[0] = FAT_SLOT_DELETED;
    directory->next_fit = MIN(directory->next_fit, first);
}
