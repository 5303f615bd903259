// What the multiple APIC description table says of cores and interrupt lines (ACPI 6.5, section 5.2.12).
#pragma once

#include "kernel/cpu.h"
#include "kernel/x86_64/acpi.h"

enum { IO_APIC_LIMIT = 16, LEGACY_LINE_COUNT = 16 };

typedef struct {
    uint32_t global_line;
    bool is_active_low, is_level_triggered;
} LegacyLine;

typedef struct {
    unsigned cpu_count, io_apic_count;
    uint32_t apic_ids[CPU_LIMIT]; // of the enabled cores, each once
    struct {
        uint32_t address, first_line;
    } io_apics[IO_APIC_LIMIT];
    LegacyLine legacy_lines[LEGACY_LINE_COUNT];
} Madt;

// `table` may be NULL or damaged.
void madt_parse(const AcpiTable *table, Madt *madt);
