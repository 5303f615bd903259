#include "kernel/x86_64/iommu.h"

#include "kernel/panic.h"
#include "kernel/x86_64/acpi.h"
#include "kernel/x86_64/device.h"

// Both vendors' tables list their units alike.
enum { FIRST_ENTRY = 48, ENTRY_LENGTH = 2, ENTRY_ADDRESS = 8, REGISTERS_SIZE = 0x100 };
enum { POLL_LIMIT = 1000000 }; // about a second

// Intel's VT-d specification, sections 8.3 and 11.4. The registers count in words of 32 bits.
enum { INTEL_UNIT = 0, GLOBAL_COMMAND = 0x18 / 4, GLOBAL_STATUS = 0x1C / 4, PROTECTED_MEMORY = 0x64 / 4 };
enum { REGIONS_ARE_PROTECTED = 1, INTERRUPT_REMAPPING = 1 << 25 };
#define TRANSLATION (1U << 31)
#define LASTING_STATUS 0x96FFFFFFU // the other bits answer commands that must not be repeated

// AMD's IOMMU specification, sections 3.4.1 and 5.2.2.
enum { AMD_UNIT = 0x10, AMD_EXTENDED_UNIT = 0x11, AMD_MIXED_UNIT = 0x40, CONTROL = 0x18 / 4, IS_ENABLED = 1 };

// If a unit never answers, the devices behind it time out and say so.
static void await_clear(const volatile uint32_t *status, uint32_t bit) {
    for (unsigned polls = 0; polls < POLL_LIMIT && *status & bit; polls++)
        continue;
}

static void clear_intel_feature(volatile uint32_t *registers, uint32_t bit) {
    if (!(registers[GLOBAL_STATUS] & bit))
        return;
    registers[GLOBAL_COMMAND] = registers[GLOBAL_STATUS] & LASTING_STATUS & ~bit;
    await_clear(&registers[GLOBAL_STATUS], bit);
}

static void turn_off_intel(volatile uint32_t *registers) {
    if (registers[GLOBAL_STATUS] == UINT32_MAX) // the table lists a unit that is not there
        return;
    clear_intel_feature(registers, TRANSLATION);
    clear_intel_feature(registers, INTERRUPT_REMAPPING);
    if (registers[PROTECTED_MEMORY] & REGIONS_ARE_PROTECTED) {
        registers[PROTECTED_MEMORY] = 0;
        await_clear(&registers[PROTECTED_MEMORY], REGIONS_ARE_PROTECTED);
    }
}

static void turn_off_amd(volatile uint32_t *registers) {
    if (registers[CONTROL] & IS_ENABLED)
        registers[CONTROL] &= ~IS_ENABLED;
}

static void visit_units(const AcpiTable *table, unsigned type, void (*visit)(volatile uint32_t *registers)) {
    for (size_t entry = FIRST_ENTRY, length; (length = acpi_field(table, entry + ENTRY_LENGTH, 2));
         entry += length) {
        uint64_t address = acpi_field(table, entry + ENTRY_ADDRESS, 8);
        if (acpi_field(table, entry, 1) != type || !address)
            continue;
        volatile uint32_t *registers = device_map(address, REGISTERS_SIZE, CACHING_NONE);
        if (!registers)
            panic_out_of_memory();
        visit(registers);
    }
}

void iommu_turn_off(void) {
    static const uint8_t amd_types[] = {AMD_UNIT, AMD_EXTENDED_UNIT, AMD_MIXED_UNIT};
    visit_units(acpi_find("DMAR"), INTEL_UNIT, turn_off_intel);
    for (size_t i = 0; i < COUNT_OF(amd_types); i++)
        visit_units(acpi_find("IVRS"), amd_types[i], turn_off_amd);
}
