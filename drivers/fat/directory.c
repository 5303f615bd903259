// What fat.h does by name.
#include <errno.h>

#include "drivers/fat/entries.h"
#include "drivers/fat/table.h"

typedef struct {
    FatName name;
    uint32_t slot;
} Lookup;

static Status look_up(FatDirectory *directory, const char *text, Lookup *lookup) {
    return fat_name_from_text(text, &lookup->name) ? fat_entry_find(directory, &lookup->name, &lookup->slot)
                                                   : EINVAL;
}

static bool is_directory(const FatDirectory *directory, uint32_t slot) {
    return directory->slots[slot].attributes & FAT_IS_DIRECTORY;
}

static Status load_child(FatDirectory *parent, uint32_t slot, FatDirectory **child) {
    return fat_slots_load(parent->volume, parent, fat_slot_cluster(&parent->slots[slot]), child);
}

static Status free_contents(FatDirectory *directory, uint32_t slot) {
    const FatSlot *entry = &directory->slots[slot];
    return fat_table_free_later(directory->volume, fat_slot_cluster(entry),
                                fat_clusters_for(directory->volume, entry->size));
}

Status fat_open_root(FatVolume *volume, FatDirectory **root) {
    SPIN_GUARD(&volume->lock);
    RETURN_IF_FAILED(volume->failure);
    return fat_slots_load(volume, NULL, volume->root_cluster, root);
}

static Status make_directory(FatDirectory *parent, Lookup *lookup, time_t time, FatDirectory **made) {
    RETURN_IF_FAILED(fat_slots_create(parent, time, made));
    Status status = fat_entry_add(parent, &lookup->name, &lookup->slot);
    if (status != STATUS_OK) {
        fat_slots_delete(parent, *made);
        return status;
    }
    FatSlot *entry = fat_slots_edit(parent, lookup->slot);
    entry->attributes = FAT_IS_DIRECTORY;
    fat_slot_describe(entry, (*made)->chain.first, 0, time);
    return STATUS_OK;
}

Status fat_open_directory(FatDirectory *parent, const char *name, bool may_create, time_t time,
                          FatDirectory **opened) {
    SPIN_GUARD(&parent->volume->lock);
    Lookup lookup;
    FatDirectory *directory = NULL;
    Status status = look_up(parent, name, &lookup);
    if (status == STATUS_OK)
        status = is_directory(parent, lookup.slot) ? load_child(parent, lookup.slot, &directory) : ENOTDIR;
    else if (status == ENOENT && may_create)
        status = make_directory(parent, &lookup, time, &directory);
    *opened = status == STATUS_OK ? directory : NULL;
    return status;
}

Status fat_open(FatDirectory *directory, const char *name, FatContents *contents) {
    SPIN_GUARD(&directory->volume->lock);
    Lookup lookup;
    RETURN_IF_FAILED(look_up(directory, name, &lookup));
    const FatSlot *entry = &directory->slots[lookup.slot];
    *contents = (FatContents){.first = fat_slot_cluster(entry), .size = entry->size};
    return is_directory(directory, lookup.slot) ? EISDIR : STATUS_OK;
}

Status fat_publish(FatDirectory *directory, const char *name, const FatContents *contents, time_t modified) {
    SPIN_GUARD(&directory->volume->lock);
    Lookup lookup;
    Status status = look_up(directory, name, &lookup);
    RETURN_IF_FAILED(status == ENOENT ? fat_entry_add(directory, &lookup.name, &lookup.slot) : status);
    if (is_directory(directory, lookup.slot))
        return EISDIR;
    if (fat_slot_cluster(&directory->slots[lookup.slot]) != contents->first)
        RETURN_IF_FAILED(free_contents(directory, lookup.slot));
    FatSlot *entry = fat_slots_edit(directory, lookup.slot);
    entry->attributes |= FAT_IS_CHANGED;
    fat_slot_describe(entry, contents->first, contents->size, modified);
    return directory->volume->failure;
}

static Status delete_child(FatDirectory *parent, uint32_t slot) {
    FatDirectory *child;
    RETURN_IF_FAILED(load_child(parent, slot, &child));
    for (uint32_t i = 0; i < child->slot_count; i++)
        if (fat_entry_is_at(child, i))
            return ENOTEMPTY;
    return fat_slots_delete(parent, child);
}

Status fat_remove(FatDirectory *directory, const char *name) {
    SPIN_GUARD(&directory->volume->lock);
    Lookup lookup;
    RETURN_IF_FAILED(look_up(directory, name, &lookup));
    RETURN_IF_FAILED(is_directory(directory, lookup.slot) ? delete_child(directory, lookup.slot)
                                                          : free_contents(directory, lookup.slot));
    fat_entry_remove(directory, lookup.slot);
    return directory->volume->failure;
}

Status fat_list(FatDirectory *directory, void (*visit)(const char *name, void *argument), void *argument) {
    SPIN_GUARD(&directory->volume->lock);
    RETURN_IF_FAILED(directory->volume->failure);
    for (uint32_t slot = 0; slot < directory->slot_count; slot++) {
        if (!fat_entry_is_at(directory, slot))
            continue;
        FatName name;
        char text[FAT_NAME_TEXT_SIZE];
        fat_entry_name(directory, slot, &name);
        fat_name_to_text(&name, text);
        visit(text, argument);
    }
    return STATUS_OK;
}
