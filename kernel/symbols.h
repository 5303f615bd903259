// Names for the kernel's own code addresses, from its ELF file. Takes no lock and allocates nothing.
#pragma once

#include "kernel/base.h"

// For the ports. `bias` is what was added to the file's addresses when it was loaded.
void symbols_initialize(const void *elf_file, uintptr_t bias);
// The function that holds `address`, or NULL. `*offset` is how far into it.
const char *symbols_find(uintptr_t address, size_t *offset);
