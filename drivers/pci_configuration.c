#include "drivers/pci_configuration.h"

#include <stdlib.h>

#include "kernel/lock.h"
#include "kernel/x86_64/acpi.h"
#include "kernel/x86_64/device.h"

enum { ADDRESS_PORT = 0xcf8, DATA_PORT = 0xcfc, PORT_REACH = 256 };
enum { FIRST_WINDOW_OFFSET = 44, BUS_SHIFT = 20, DEVICE_SHIFT = 15, FUNCTION_SHIFT = 12 };

typedef struct __attribute__((packed)) {
    uint64_t address; // that bus 0 has, or would have
    PciBuses buses;
    uint32_t reserved;
} Window;

_Static_assert(sizeof(Window) == 16, "an entry of MCFG");

typedef struct MappedBus {
    struct MappedBus *next;
    uint64_t address;
    char *start;
} MappedBus;

static SpinLock lock; // of the ports, and of this list
static MappedBus *mapped_buses;

static const Window *window_at(unsigned index) {
    const AcpiTable *table = acpi_find("MCFG");
    size_t offset = FIRST_WINDOW_OFFSET + index * sizeof(Window);
    return table && offset + sizeof(Window) <= table->length ? (const Window *)((const char *)table + offset)
                                                             : NULL;
}

bool pci_bus_range(unsigned index, PciBuses *buses) {
    const Window *window = window_at(index);
    *buses = window ? window->buses : (PciBuses){.last = UINT8_MAX};
    return window || index == 0;
}

static char *map_bus(uint64_t address) {
    for (const MappedBus *bus = mapped_buses; bus; bus = bus->next)
        if (bus->address == address)
            return bus->start;
    MappedBus *bus = malloc(sizeof *bus);
    char *start = bus ? device_map(address, 1 << BUS_SHIFT, CACHING_NONE) : NULL;
    if (!start) {
        free(bus);
        return NULL;
    }
    *bus = (MappedBus){mapped_buses, address, start};
    mapped_buses = bus;
    return start;
}

static volatile uint32_t *find_in_window(PciFunction function, unsigned offset) {
    const Window *window;
    for (unsigned i = 0; (window = window_at(i)); i++) {
        PciBuses buses = window->buses;
        if (buses.segment != function.segment || function.bus < buses.first || function.bus > buses.last)
            continue;
        char *bus = map_bus(window->address + ((uint64_t)function.bus << BUS_SHIFT));
        offset |= function.device << DEVICE_SHIFT | function.function << FUNCTION_SHIFT;
        return bus ? (volatile uint32_t *)(bus + offset) : NULL;
    }
    return NULL;
}

static bool select_by_port(PciFunction function, unsigned offset) {
    if (function.segment != 0 || offset >= PORT_REACH)
        return false;
    port_write32(ADDRESS_PORT,
                 1U << 31 | function.bus << 16 | function.device << 11 | function.function << 8 | offset);
    return true;
}

uint32_t pci_read(PciFunction function, unsigned offset) {
    SPIN_GUARD(&lock);
    if (select_by_port(function, offset))
        return port_read32(DATA_PORT);
    const volatile uint32_t *address = find_in_window(function, offset);
    return address ? *address : UINT32_MAX;
}

void pci_write(PciFunction function, unsigned offset, uint32_t value) {
    SPIN_GUARD(&lock);
    if (select_by_port(function, offset)) {
        port_write32(DATA_PORT, value);
        return;
    }
    volatile uint32_t *address = find_in_window(function, offset);
    if (address)
        *address = value;
}
