#include "drivers/pci.h"

#include <errno.h>

#include "kernel/x86_64/device.h"

enum { ADDRESS_PORT = 0xcf8, DATA_PORT = 0xcfc };
enum { DEVICES_PER_BUS = 32, FUNCTIONS_PER_DEVICE = 8, BASE_REGISTER_COUNT = 6, NO_VENDOR = 0xffff };

enum {
    OFFSET_IDS = 0x00,
    OFFSET_COMMAND = 0x04,
    OFFSET_HEADER_TYPE = 0x0c, // in bits 16 to 23
    OFFSET_BASE_REGISTERS = 0x10,
    OFFSET_BRIDGE_BUSES = 0x18,
    OFFSET_CAPABILITIES = 0x34,
};

enum { HEADER_LAYOUT = 0x7f, HEADER_BRIDGE = 0x01, HEADER_MULTIFUNCTION = 0x80 };
enum { COMMAND_MEMORY = 1 << 1, COMMAND_BUS_MASTER = 1 << 2, STATUS_HAS_CAPABILITIES = 1 << 20 };
enum { BASE_IS_PORT = 0x1, BASE_IS_64_BIT = 0x4, BASE_FLAGS = 0xf };
enum { CAPABILITY_MSI_X = 0x11, MSI_X_BASE_REGISTER = 0x7 };
#define MSI_X_FUNCTION_MASK (1U << 30)
#define MSI_X_ENABLE (1U << 31)

typedef struct {
    uint32_t address_low, address_high, data, is_masked;
} MessageTableEntry;

static void select_register(PciFunction function, unsigned offset) {
    port_write32(ADDRESS_PORT,
                 1U << 31 | function.bus << 16 | function.device << 11 | function.function << 8 | offset);
}

uint32_t pci_read(PciFunction function, unsigned offset) {
    select_register(function, offset);
    return port_read32(DATA_PORT);
}

static void write_register(PciFunction function, unsigned offset, uint32_t value) {
    select_register(function, offset);
    port_write32(DATA_PORT, value);
}

static uint8_t header_type(PciFunction function) {
    return pci_read(function, OFFSET_HEADER_TYPE) >> 16;
}

static Status enumerate_bus(uint8_t bus, PciVisitor *visit);

static Status enumerate_function(PciFunction function, PciVisitor *visit) {
    if ((header_type(function) & HEADER_LAYOUT) != HEADER_BRIDGE)
        return visit(function);
    uint8_t secondary_bus = pci_read(function, OFFSET_BRIDGE_BUSES) >> 8;
    return secondary_bus > function.bus ? enumerate_bus(secondary_bus, visit) : STATUS_OK;
}

static Status enumerate_device(PciFunction function, PciVisitor *visit) {
    Status status = STATUS_OK;
    for (unsigned count = 1; function.function < count && status == STATUS_OK; function.function++) {
        uint32_t ids = pci_read(function, OFFSET_IDS);
        function.vendor_id = ids;
        function.device_id = ids >> 16;
        if (function.vendor_id == NO_VENDOR)
            continue;
        if (header_type(function) & HEADER_MULTIFUNCTION)
            count = FUNCTIONS_PER_DEVICE;
        status = enumerate_function(function, visit);
    }
    return status;
}

static Status enumerate_bus(uint8_t bus, PciVisitor *visit) {
    Status status = STATUS_OK;
    for (unsigned device = 0; device < DEVICES_PER_BUS && status == STATUS_OK; device++)
        status = enumerate_device((PciFunction){.bus = bus, .device = device}, visit);
    return status;
}

Status pci_enumerate(PciVisitor *visit) {
    return enumerate_bus(0, visit);
}

static unsigned capability_after(PciFunction function, unsigned previous) {
    if (previous)
        return pci_read(function, previous) >> 8 & 0xfc;
    if (pci_read(function, OFFSET_COMMAND) & STATUS_HAS_CAPABILITIES)
        return pci_read(function, OFFSET_CAPABILITIES) & 0xfc;
    return 0;
}

unsigned pci_next_capability(PciFunction function, uint8_t id, unsigned previous) {
    unsigned offset = capability_after(function, previous);
    while (offset && (uint8_t)pci_read(function, offset) != id)
        offset = capability_after(function, offset);
    return offset;
}

void pci_enable(PciFunction function) {
    uint16_t command = pci_read(function, OFFSET_COMMAND);
    write_register(function, OFFSET_COMMAND, command | COMMAND_MEMORY | COMMAND_BUS_MASTER);
}

void *pci_map(PciFunction function, unsigned base_register, uint32_t offset, uint32_t size) {
    if (base_register >= BASE_REGISTER_COUNT)
        return NULL;
    uint64_t base = pci_read(function, OFFSET_BASE_REGISTERS + 4 * base_register);
    if (base & BASE_IS_PORT)
        return NULL;
    if (base & BASE_IS_64_BIT)
        base |= (uint64_t)pci_read(function, OFFSET_BASE_REGISTERS + 4 * (base_register + 1)) << 32;
    return device_map((base & ~(uint64_t)BASE_FLAGS) + offset, size, CACHING_NONE);
}

Status pci_route_interrupt(PciFunction function, unsigned number) {
    unsigned capability = pci_next_capability(function, CAPABILITY_MSI_X, 0);
    if (!capability)
        return ENOTSUP;
    uint32_t table = pci_read(function, capability + 4);
    volatile MessageTableEntry *entry =
        pci_map(function, table & MSI_X_BASE_REGISTER, table & ~MSI_X_BASE_REGISTER, sizeof *entry);
    if (!entry)
        return ENOMEM;
    write_register(function, capability,
                   (pci_read(function, capability) & ~MSI_X_FUNCTION_MASK) | MSI_X_ENABLE);
    MessageInterrupt message = device_message_interrupt(number);
    entry->address_low = message.address;
    entry->address_high = message.address >> 32;
    entry->data = message.data;
    entry->is_masked = false;
    return STATUS_OK;
}
