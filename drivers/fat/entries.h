// A directory's entries: a slot with the short name, after those with the parts of the long one. An entry is
// known by the number of that last slot. Callers hold the volume's lock.
#pragma once

#include "drivers/fat/slots.h"

// Of a file or a directory, other than "." and "..".
bool fat_entry_is_at(const FatDirectory *directory, uint32_t slot);
// The long name, or else the short one. Returns the entry's first slot.
uint32_t fat_entry_name(const FatDirectory *directory, uint32_t slot, FatName *name);
// By either name.
Status fat_entry_find(FatDirectory *directory, const FatName *name, uint32_t *slot);
// The name is not in use. The caller describes the entry.
Status fat_entry_add(FatDirectory *directory, const FatName *name, uint32_t *slot);
void fat_entry_remove(FatDirectory *directory, uint32_t slot);
