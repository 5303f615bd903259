// The kernel's first page tables: its own image, and the direct map of RAM.
#pragma once

#include "boot/exit.h"
#include "boot/handover.h"

// Maps the kernel from where its ELF file lies, without copying it.
void paging_build(Handover *handover, const MemoryMap *map, const void *kernel_file);
// Leaves the firmware's page tables for those of `identity_cr3`.
void paging_switch(const Handover *handover);
