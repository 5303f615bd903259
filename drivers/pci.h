// PCI functions, as the firmware configured them (PCI Local Bus Specification 3.0, chapter 6).
// Any thread may call. Nothing here blocks.
#pragma once

#include "kernel/base.h"

// The class, the subclass and the programming interface (PCI Code and ID Assignment Specification).
enum { PCI_CLASS_AHCI = 0x010601, PCI_CLASS_NVME = 0x010802, PCI_CLASS_XHCI = 0x0c0330 };
enum { PCI_NO_VENDOR = 0xffff };

typedef struct {
    uint16_t segment;
    uint8_t bus, device, function;
    uint16_t vendor_id, device_id;
    uint32_t class_code;
} PciFunction;

typedef Status PciVisitor(PciFunction function);
// Visits every function under the first host bridge, behind bridges too, until the visitor fails.
Status pci_enumerate(PciVisitor *visit);
// The same under all host bridges, of which large PCs have several. It tries every bus, so it is slower.
Status pci_enumerate_all(PciVisitor *visit);
// Its vendor is PCI_NO_VENDOR if nothing is there.
PciFunction pci_function_at(uint16_t segment, uint8_t bus, uint8_t device, uint8_t function);
bool pci_is_same(PciFunction first, PciFunction second);

// `offset` is a multiple of 4, below 4096. What cannot be reached reads as all ones.
uint32_t pci_read(PciFunction function, unsigned offset);
void pci_write(PciFunction function, unsigned offset, uint32_t value);
// The offset of the next capability with this id, or 0. `previous` is 0 for the first.
unsigned pci_next_capability(PciFunction function, uint8_t id, unsigned previous);

// Powers the function up, and lets it and the bridges above it answer in memory space and perform DMA.
// Its interrupt pin is turned off.
void pci_enable(PciFunction function);
// Ends all DMA by a function that no longer obeys, until the next pci_enable.
void pci_stop_transfers(PciFunction function);
// Maps part of what a base address register points to. NULL if that is not memory, or has no address.
void *pci_map(PciFunction function, unsigned base_register, uint32_t offset, uint32_t size);
// Makes the function's first MSI-X entry, or else its MSI, raise an interrupt from interrupt_allocate.
Status pci_route_interrupt(PciFunction function, unsigned number);
