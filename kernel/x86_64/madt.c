#include "kernel/x86_64/madt.h"

enum { FIRST_ENTRY_OFFSET = 44, CPU_ENABLED = 1, POLARITY_LOW = 0x3, TRIGGER_LEVEL = 0xC };
enum { ENTRY_LOCAL_APIC = 0, ENTRY_IO_APIC = 1, ENTRY_SOURCE_OVERRIDE = 2, ENTRY_LOCAL_X2APIC = 9 };

static void add_cpu(Madt *madt, uint32_t id, uint32_t flags, uint32_t broadcast_id) {
    if (!(flags & CPU_ENABLED) || id == broadcast_id || madt->cpu_count == CPU_LIMIT)
        return;
    for (unsigned i = 0; i < madt->cpu_count; i++)
        if (madt->apic_ids[i] == id)
            return;
    madt->apic_ids[madt->cpu_count++] = id;
}

static void add_override(Madt *madt, unsigned line, uint32_t global_line, unsigned flags) {
    if (line < LEGACY_LINE_COUNT)
        madt->legacy_lines[line] = (LegacyLine){global_line, (flags & POLARITY_LOW) == POLARITY_LOW,
                                                (flags & TRIGGER_LEVEL) == TRIGGER_LEVEL};
}

static void parse_entry(const AcpiTable *table, size_t entry, Madt *madt) {
    switch (acpi_field(table, entry, 1)) {
    case ENTRY_LOCAL_APIC:
        add_cpu(madt, acpi_field(table, entry + 3, 1), acpi_field(table, entry + 4, 4), UINT8_MAX);
        break;
    case ENTRY_LOCAL_X2APIC:
        add_cpu(madt, acpi_field(table, entry + 4, 4), acpi_field(table, entry + 8, 4), UINT32_MAX);
        break;
    case ENTRY_IO_APIC:
        if (madt->io_apic_count < IO_APIC_LIMIT) {
            madt->io_apics[madt->io_apic_count].address = acpi_field(table, entry + 4, 4);
            madt->io_apics[madt->io_apic_count++].first_line = acpi_field(table, entry + 8, 4);
        }
        break;
    case ENTRY_SOURCE_OVERRIDE:
        add_override(madt, acpi_field(table, entry + 3, 1), acpi_field(table, entry + 4, 4),
                     acpi_field(table, entry + 8, 2));
        break;
    default: break;
    }
}

void madt_parse(const AcpiTable *table, Madt *madt) {
    *madt = (Madt){0};
    for (unsigned line = 0; line < LEGACY_LINE_COUNT; line++)
        madt->legacy_lines[line].global_line = line;
    for (size_t entry = FIRST_ENTRY_OFFSET, length;
         (length = acpi_field(table, entry + 1, 1)) >= 2 && entry + length <= table->length; entry += length)
        parse_entry(table, entry, madt);
}
