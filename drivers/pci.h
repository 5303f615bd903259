// PCI functions, as the firmware configured them (PCI Local Bus Specification 3.0, chapter 6).
// For start-up only: nothing here takes a lock.
#pragma once

#include "kernel/base.h"

typedef struct {
    uint8_t bus, device, function;
    uint16_t vendor_id, device_id;
} PciFunction;

typedef Status PciVisitor(PciFunction function);
// Visits every function, behind bridges too, until the visitor fails.
Status pci_enumerate(PciVisitor *visit);

// `offset` is a multiple of 4.
uint32_t pci_read(PciFunction function, unsigned offset);
// The offset of the next capability with this id, or 0. `previous` is 0 for the first.
unsigned pci_next_capability(PciFunction function, uint8_t id, unsigned previous);

// Lets the function answer in memory space and perform DMA.
void pci_enable(PciFunction function);
// Maps part of what a base address register points to. NULL if that is not memory.
void *pci_map(PciFunction function, unsigned base_register, uint32_t offset, uint32_t size);
// Makes the function's first MSI-X entry raise an interrupt from interrupt_allocate.
Status pci_route_interrupt(PciFunction function, unsigned number);
