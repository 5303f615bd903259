// PCI on a model of a second segment, which only ECAM reaches and QEMU's PCs do not have.
#include <string.h>

#include "kernel/x86_64/acpi.h"
#include "kernel/x86_64/device.h"
#include "tests/unit/test.h"

enum { SEGMENT = 1, FIRST_BUS = 0x40, BUS_COUNT = 4 };

static struct __attribute__((packed)) {
    AcpiTable header;
    uint64_t reserved, address;
    uint16_t segment;
    uint8_t first_bus, last_bus;
    uint32_t reserved_too;
} mcfg = {.header.length = sizeof mcfg,
          .segment = SEGMENT,
          .first_bus = FIRST_BUS,
          .last_bus = FIRST_BUS + BUS_COUNT - 1};

static uint32_t spaces[BUS_COUNT][32][8][1024];

#define acpi_find(signature) (&mcfg.header)
#define device_map(address, size, caching) ((void)(size), (void *)(address))
#define device_message_interrupt(number) ((MessageInterrupt){0x1fee01000, 0x80 + (number)})
#include "drivers/pci.c"               // NOLINT(bugprone-suspicious-include)
#include "drivers/pci_configuration.c" // NOLINT(bugprone-suspicious-include)

#define AT(space, offset) ((space)[(offset) / 4])

static unsigned visited, visited_count;

static uint32_t *add_function(unsigned bus, unsigned device, unsigned function, uint32_t class_code,
                              uint8_t header) {
    uint32_t *space = memset(spaces[bus - FIRST_BUS][device][function], 0, sizeof spaces[0][0][0]);
    AT(space, 0x00) = 0x56781234;
    AT(space, 0x04) = 1 << 20;
    AT(space, 0x08) = class_code << 8 | 3;
    AT(space, 0x0c) = header << 16;
    return space;
}

static void clear_buses(void) {
    memset(spaces, 0xff, sizeof spaces);
    mcfg.address = (uintptr_t)spaces - ((uint64_t)FIRST_BUS << 20);
}

static Status note_function(PciFunction function) {
    visited |= 1U << function.class_code;
    visited_count++;
    return STATUS_OK;
}

TEST(functions_are_found_on_buses_that_no_bridge_leads_to) {
    clear_buses();
    add_function(0x40, 31, 0, 1, 0x80);
    add_function(0x40, 31, 7, 2, 0);
    add_function(0x43, 0, 0, 3, 0);
    add_function(0x43, 0, 1, 4, 0); // an echo: the device has one function
    AT(add_function(0x43, 1, 0, 5, 0), 0) = 0;
    AT(spaces[3][0][0], 0xffc) = 77;
    CHECK_EQUAL(pci_enumerate_all(note_function), STATUS_OK);
    CHECK(visited == 0xe && visited_count == 3);
    CHECK_EQUAL(pci_read(pci_function_at(SEGMENT, 0x43, 0, 0), 0xffc), 77);
    CHECK_EQUAL(pci_function_at(SEGMENT, 0x44, 0, 0).vendor_id, PCI_NO_VENDOR);
    CHECK_EQUAL(pci_next_capability(pci_function_at(SEGMENT, 0x41, 0, 0), 0x05, 0), 0);
}

TEST(enabling_a_function_wakes_it_and_opens_only_the_bridges_above_it) {
    clear_buses();
    uint32_t *upper = add_function(0x40, 1, 0, 0x060400, 1), *lower = add_function(0x41, 0, 0, 0x060400, 1);
    uint32_t *beside = add_function(0x40, 2, 0, 0x060400, 1),
             *disk = add_function(0x42, 0, 0, PCI_CLASS_NVME, 0);
    AT(upper, 0x18) = 0x424140;
    AT(lower, 0x18) = 0x424241;
    AT(beside, 0x18) = 0x434340;
    AT(disk, 0x10) = 0xc000000c;
    AT(disk, 0x14) = 0x3800;
    AT(disk, 0x34) = 0x40;
    AT(disk, 0x40) = 0x01;
    AT(disk, 0x44) = 3;
    PciFunction function = pci_function_at(SEGMENT, 0x42, 0, 0);
    pci_enable(function);
    CHECK(AT(upper, 0x04) == 6 && AT(lower, 0x04) == 6 && (uint16_t)AT(beside, 0x04) == 0);
    CHECK(AT(disk, 0x04) == 0x406 && AT(disk, 0x44) == 0);
    CHECK_EQUAL(pci_map(function, 0, 0x1000, 8), 0x3800c0001000);
    CHECK(!pci_map(function, 2, 0, 8));
    pci_stop_transfers(function);
    CHECK_EQUAL(AT(disk, 0x04), 0x402);
}

TEST(msi_is_set_up_in_each_of_its_layouts) {
    for (uint32_t is_wide = 0; is_wide <= 1; is_wide++) {
        clear_buses();
        uint32_t *space = add_function(0x40, 0, 0, PCI_CLASS_XHCI, 0), data = 0x58 + 4 * is_wide;
        PciFunction function = pci_function_at(SEGMENT, 0x40, 0, 0);
        CHECK_EQUAL(pci_route_interrupt(function, 2), ENOTSUP);
        AT(space, 0x34) = 0x50;
        AT(space, 0x50) = 0x05 | 3 << 20 | is_wide << 23 | 1 << 24;
        AT(space, data + 4) = 1;
        CHECK_EQUAL(pci_route_interrupt(function, 2), STATUS_OK);
        CHECK(AT(space, 0x54) == 0xfee01000 && AT(space, 0x58) == (is_wide ? 1 : 0x82) &&
              AT(space, data) == 0x82);
        CHECK(AT(space, data + 4) == 0 && (AT(space, 0x50) >> 16 & 0x71) == 1);
    }
}
