// A directory as an array of 32-byte slots, all of which are kept in memory. Callers hold the volume's lock.
//
// Readers stop at a slot that starts with a zero. So that sectors may reach the disk in any order, a
// directory that is written to has no such slot: its unused ones are all marked as deleted.
#pragma once

#include "drivers/fat/volume.h"

struct FatDirectory {
    FatVolume *volume;
    FatDirectory *children, *next_sibling; // those that are in memory
    FatContents chain;                     // its size stays zero
    FatSlot *slots;
    uint32_t *clusters;
    bool *is_sector_changed;
    uint32_t slot_count, capacity;
    uint32_t end;      // the first slot that starts with a zero on the disk, or slot_count
    uint32_t next_fit; // where the search for unused slots starts
    bool has_changes;
    // Belongs to entries.c: a hash table of the slots of short entries, each plus one.
    uint32_t *index, index_size, index_used;
};

// Reads the directory that starts at `cluster`, unless it is in memory. The root has no parent.
Status fat_slots_load(FatVolume *volume, FatDirectory *parent, uint32_t cluster, FatDirectory **loaded);
// Writes an empty directory, which the caller then enters in `parent`.
Status fat_slots_create(FatDirectory *parent, time_t time, FatDirectory **created);
// Frees the clusters of a directory that has no entry, and forgets it.
Status fat_slots_delete(FatDirectory *parent, FatDirectory *directory);
void fat_slots_forget(FatDirectory *directory);

// Finds `count` unused slots in a row. They share a sector if they can, and so appear on the disk at once.
Status fat_slots_allocate(FatDirectory *directory, unsigned count, uint32_t *first);
// The slot, to be changed.
FatSlot *fat_slots_edit(FatDirectory *directory, uint32_t slot);
// Of this directory and those under it.
Status fat_slots_write_changes(FatDirectory *directory);
