// The firmware's ACPI tables (ACPI 6.5, section 5.2).
#pragma once

#include "kernel/base.h"

typedef struct __attribute__((packed)) {
    char signature[4];
    uint32_t length;
    uint8_t revision, checksum;
    char oem_id[6], oem_table_id[8];
    uint32_t oem_revision, creator_id, creator_revision;
} AcpiTable;

_Static_assert(sizeof(AcpiTable) == 36, "the header of every system description table");

void acpi_initialize(uint64_t root_pointer_address);
// NULL if the machine has no such table.
const AcpiTable *acpi_find(const char *signature);
// A little-endian field of up to 8 bytes. Zero if the table is NULL, or of a revision too short to have it.
uint64_t acpi_field(const AcpiTable *table, size_t offset, size_t size);
