// The two ways to a function's configuration space, behind pci_read and pci_write. For drivers/pci.c.
//
// Ports reach the first 256 bytes in segment 0, on every PC. The rest needs the windows in memory (ECAM) that
// ACPI's MCFG table lists (PCI Firmware Specification 3.2, section 4.1).
#pragma once

#include "drivers/pci.h"

typedef struct {
    uint16_t segment;
    uint8_t first, last;
} PciBuses;

// The ranges of buses that may exist, counted from 0. Returns false after the last.
bool pci_bus_range(unsigned index, PciBuses *buses);
