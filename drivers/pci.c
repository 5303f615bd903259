#include "drivers/pci.h"

#include <errno.h>

#include "drivers/block.h"
#include "drivers/pci_configuration.h"
#include "kernel/x86_64/device.h"

enum { DEVICES_PER_BUS = 32, FUNCTIONS_PER_DEVICE = 8, BASE_REGISTER_COUNT = 6 };

enum {
    OFFSET_IDS = 0x00,
    OFFSET_COMMAND = 0x04,
    OFFSET_CLASS = 0x08,       // in bits 8 to 31
    OFFSET_HEADER_TYPE = 0x0c, // in bits 16 to 23
    OFFSET_BASE_REGISTERS = 0x10,
    OFFSET_BRIDGE_BUSES = 0x18,
    OFFSET_CAPABILITIES = 0x34,
};

enum { HEADER_LAYOUT = 0x7f, HEADER_BRIDGE = 0x01, HEADER_MULTIFUNCTION = 0x80 };
enum { COMMAND_MEMORY = 1 << 1, COMMAND_BUS_MASTER = 1 << 2, COMMAND_NO_INTERRUPT_PIN = 1 << 10 };
enum { STATUS_HAS_CAPABILITIES = 1 << 20, CAPABILITY_LIMIT = 48 };
enum { BASE_IS_PORT = 0x1, BASE_IS_64_BIT = 0x4, BASE_FLAGS = 0xf };
enum { CAPABILITY_POWER = 0x01, CAPABILITY_MSI = 0x05, CAPABILITY_MSI_X = 0x11 };
enum { POWER_CONTROL = 4, POWER_STATE = 0x3 };
enum { MSI_ENABLE = 1 << 16, MSI_ENABLED_VECTORS = 7 << 20, MSI_IS_64_BIT = 1 << 23, MSI_HAS_MASK = 1 << 24 };
enum { MSI_X_BASE_REGISTER = 0x7 };
#define MSI_X_FUNCTION_MASK (1U << 30)
#define MSI_X_ENABLE (1U << 31)
// PCI Bus Power Management Interface Specification 1.2, table 5-6.
#define POWER_UP_TIME (10 * MILLISECOND)

typedef struct {
    uint32_t address_low, address_high, data, is_masked;
} MessageTableEntry;

typedef Status BusVisitor(PciFunction function, void *argument);

// Finding functions

PciFunction pci_function_at(uint16_t segment, uint8_t bus, uint8_t device, uint8_t function) {
    PciFunction found = {.segment = segment, .bus = bus, .device = device, .function = function};
    uint32_t ids = pci_read(found, OFFSET_IDS);
    found.vendor_id = ids == 0 ? PCI_NO_VENDOR : ids; // some boards give zeros for an empty slot
    found.device_id = ids >> 16;
    if (found.vendor_id != PCI_NO_VENDOR)
        found.class_code = pci_read(found, OFFSET_CLASS) >> 8;
    return found;
}

bool pci_is_same(PciFunction first, PciFunction second) {
    return first.segment == second.segment && first.bus == second.bus && first.device == second.device &&
           first.function == second.function;
}

static uint8_t header_type(PciFunction function) {
    return pci_read(function, OFFSET_HEADER_TYPE) >> 16;
}

static bool is_bridge(PciFunction function) {
    return (header_type(function) & HEADER_LAYOUT) == HEADER_BRIDGE;
}

static Status scan_bus(uint16_t segment, uint8_t bus, BusVisitor *visit, void *argument) {
    for (unsigned device = 0; device < DEVICES_PER_BUS; device++)
        for (unsigned index = 0, count = 1; index < count; index++) {
            PciFunction function = pci_function_at(segment, bus, device, index);
            if (function.vendor_id == PCI_NO_VENDOR)
                continue;
            if (header_type(function) & HEADER_MULTIFUNCTION)
                count = FUNCTIONS_PER_DEVICE;
            RETURN_IF_FAILED(visit(function, argument));
        }
    return STATUS_OK;
}

static Status visit_or_descend(PciFunction function, void *visitor) {
    if (!is_bridge(function))
        return ((PciVisitor *)visitor)(function);
    uint8_t secondary_bus = pci_read(function, OFFSET_BRIDGE_BUSES) >> 8;
    return secondary_bus > function.bus ? scan_bus(0, secondary_bus, visit_or_descend, visitor) : STATUS_OK;
}

Status pci_enumerate(PciVisitor *visit) {
    return scan_bus(0, 0, visit_or_descend, visit);
}

static Status visit_unless_bridge(PciFunction function, void *visitor) {
    return is_bridge(function) ? STATUS_OK : ((PciVisitor *)visitor)(function);
}

// Only AML says which buses have a host bridge.
Status pci_enumerate_all(PciVisitor *visit) {
    PciBuses buses;
    for (unsigned i = 0; pci_bus_range(i, &buses); i++)
        for (unsigned bus = buses.first; bus <= buses.last; bus++)
            RETURN_IF_FAILED(scan_bus(buses.segment, bus, visit_unless_bridge, visit));
    return STATUS_OK;
}

static unsigned capability_after(PciFunction function, unsigned previous) {
    if (previous)
        return pci_read(function, previous) >> 8 & 0xfc;
    if (pci_read(function, OFFSET_COMMAND) & STATUS_HAS_CAPABILITIES)
        return pci_read(function, OFFSET_CAPABILITIES) & 0xfc;
    return 0;
}

// A function that has gone reads as all ones, which is a list without end.
unsigned pci_next_capability(PciFunction function, uint8_t id, unsigned previous) {
    unsigned offset = previous;
    for (unsigned i = 0; i < CAPABILITY_LIMIT && (offset = capability_after(function, offset)); i++)
        if ((uint8_t)pci_read(function, offset) == id)
            return offset;
    return 0;
}

// Enabling them

// The status in the upper half is cleared by ones, so it gets zeros.
static void change_command(PciFunction function, uint16_t set, uint16_t cleared) {
    pci_write(function, OFFSET_COMMAND, (uint16_t)((pci_read(function, OFFSET_COMMAND) | set) & ~cleared));
}

// Leaving D3 may reset the function, and with it the addresses that the firmware gave it.
static void power_up(PciFunction function) {
    unsigned capability = pci_next_capability(function, CAPABILITY_POWER, 0);
    uint32_t control = capability ? pci_read(function, capability + POWER_CONTROL) : 0;
    if (!(control & POWER_STATE))
        return;
    uint32_t bases[BASE_REGISTER_COUNT];
    for (unsigned i = 0; i < BASE_REGISTER_COUNT; i++)
        bases[i] = pci_read(function, OFFSET_BASE_REGISTERS + 4 * i);
    pci_write(function, capability + POWER_CONTROL, control & ~POWER_STATE);
    block_delay(POWER_UP_TIME);
    for (unsigned i = 0; i < BASE_REGISTER_COUNT; i++)
        pci_write(function, OFFSET_BASE_REGISTERS + 4 * i, bases[i]);
}

// Firmware may turn DMA off in the bridges as boot services end.
static Status enable_if_above(PciFunction function, void *bus) {
    uint32_t buses = pci_read(function, OFFSET_BRIDGE_BUSES);
    uint8_t secondary = buses >> 8, subordinate = buses >> 16, wanted = *(uint8_t *)bus;
    if (is_bridge(function) && secondary <= wanted && wanted <= subordinate)
        change_command(function, COMMAND_MEMORY | COMMAND_BUS_MASTER, 0);
    return STATUS_OK;
}

void pci_enable(PciFunction function) {
    for (unsigned bus = 0; bus < function.bus; bus++)
        scan_bus(function.segment, bus, enable_if_above, &function.bus);
    power_up(function);
    change_command(function, COMMAND_MEMORY | COMMAND_BUS_MASTER | COMMAND_NO_INTERRUPT_PIN, 0);
}

void pci_stop_transfers(PciFunction function) {
    change_command(function, 0, COMMAND_BUS_MASTER);
}

void *pci_map(PciFunction function, unsigned base_register, uint32_t offset, uint32_t size) {
    if (base_register >= BASE_REGISTER_COUNT)
        return NULL;
    uint64_t base = pci_read(function, OFFSET_BASE_REGISTERS + 4 * base_register);
    if (base & BASE_IS_PORT)
        return NULL;
    if (base & BASE_IS_64_BIT)
        base |= (uint64_t)pci_read(function, OFFSET_BASE_REGISTERS + 4 * (base_register + 1)) << 32;
    base &= ~(uint64_t)BASE_FLAGS;
    return base ? device_map(base + offset, size, CACHING_NONE) : NULL;
}

// Interrupts

static Status route_by_table(PciFunction function, unsigned capability, MessageInterrupt message) {
    uint32_t table = pci_read(function, capability + 4);
    volatile MessageTableEntry *entry =
        pci_map(function, table & MSI_X_BASE_REGISTER, table & ~MSI_X_BASE_REGISTER, sizeof *entry);
    if (!entry)
        return ENOMEM;
    pci_write(function, capability, (pci_read(function, capability) & ~MSI_X_FUNCTION_MASK) | MSI_X_ENABLE);
    entry->address_low = message.address;
    entry->address_high = message.address >> 32;
    entry->data = message.data;
    entry->is_masked = false;
    return STATUS_OK;
}

static void route_by_registers(PciFunction function, unsigned capability, MessageInterrupt message) {
    uint32_t control = pci_read(function, capability);
    unsigned data = capability + (control & MSI_IS_64_BIT ? 12 : 8);
    pci_write(function, capability + 4, message.address);
    if (control & MSI_IS_64_BIT)
        pci_write(function, capability + 8, message.address >> 32);
    pci_write(function, data, message.data);
    if (control & MSI_HAS_MASK)
        pci_write(function, data + 4, 0);
    pci_write(function, capability, (control & ~MSI_ENABLED_VECTORS) | MSI_ENABLE);
}

Status pci_route_interrupt(PciFunction function, unsigned number) {
    unsigned capability = pci_next_capability(function, CAPABILITY_MSI_X, 0);
    if (capability)
        return route_by_table(function, capability, device_message_interrupt(number));
    capability = pci_next_capability(function, CAPABILITY_MSI, 0);
    if (!capability)
        return ENOTSUP;
    route_by_registers(function, capability, device_message_interrupt(number));
    return STATUS_OK;
}
