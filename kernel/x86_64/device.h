// What a driver needs from the machine: ports, device memory, DMA and interrupt routing.
// See also kernel/interrupt.h, kernel/x86_64/acpi.h and the hooks in kernel/system.h.
#pragma once

#include "kernel/interrupt.h"

#define DEFINE_PORT_ACCESS(bits)                                               \
    static inline uint##bits##_t port_read##bits(uint16_t port) {              \
        uint##bits##_t value;                                                  \
        __asm__ volatile("in %1, %0" : "=a"(value) : "Nd"(port) : "memory");   \
        return value;                                                          \
    }                                                                          \
    static inline void port_write##bits(uint16_t port, uint##bits##_t value) { \
        __asm__ volatile("out %0, %1" : : "a"(value), "Nd"(port) : "memory");  \
    }

DEFINE_PORT_ACCESS(8)
DEFINE_PORT_ACCESS(16)
DEFINE_PORT_ACCESS(32)

typedef enum { CACHING_NONE, CACHING_WRITE_COMBINING, CACHING_WRITE_BACK } Caching;

// Maps physical addresses for good; they need not be aligned. NULL when out of memory.
void *device_map(uint64_t address, size_t size, Caching caching);

// Zeroed, page aligned and physically contiguous; at most a large page. NULL when out of memory.
void *device_allocate(size_t size);
void device_free(void *memory, size_t size);
// Where any accessible byte is in physical memory; what follows it is contiguous up to the end of its small
// page. Touches the byte first, so that a page which is supplied on demand is there.
uint64_t device_physical_address(const void *pointer);

// What a device's MSI or MSI-X entry must hold to raise the interrupt from interrupt_allocate.
typedef struct {
    uint64_t address;
    uint32_t data;
} MessageInterrupt;
MessageInterrupt device_message_interrupt(unsigned number);
// Routes an ISA line, 0 to 15, through the I/O APIC.
Status device_route_legacy_interrupt(unsigned line, unsigned number);
// The same as a non-maskable interrupt, for a watchdog.
Status device_route_legacy_nmi(unsigned line);
