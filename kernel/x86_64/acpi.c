#include "kernel/x86_64/acpi.h"

#include <string.h>

#include "kernel/panic.h"
#include "kernel/x86_64/device.h"

enum { TABLE_LIMIT = 128 };

typedef struct __attribute__((packed)) {
    char signature[8];
    uint8_t checksum;
    char oem_id[6];
    uint8_t revision;
    uint32_t root_table;
    uint32_t length; // from revision 2 on, like the rest
    uint64_t extended_root_table;
} RootPointer;

static const AcpiTable *tables[TABLE_LIMIT];
static size_t table_count;

// Tables may lie in reserved memory, which the direct map leaves out.
static const void *map(uint64_t address, size_t size) {
    const void *mapped = device_map(address, size, CACHING_WRITE_BACK);
    if (!mapped)
        panic_out_of_memory();
    return mapped;
}

static const AcpiTable *map_table(uint64_t address) {
    const AcpiTable *header = map(address, sizeof *header);
    return map(address, MAX(header->length, sizeof *header));
}

void acpi_initialize(uint64_t root_pointer_address) {
    if (!root_pointer_address)
        return;
    const RootPointer *pointer = map(root_pointer_address, sizeof *pointer);
    bool is_extended = pointer->revision >= 2 && pointer->extended_root_table;
    const AcpiTable *root = map_table(is_extended ? pointer->extended_root_table : pointer->root_table);
    size_t entry_size = is_extended ? sizeof(uint64_t) : sizeof(uint32_t);
    for (size_t offset = sizeof *root; offset + entry_size <= root->length; offset += entry_size) {
        uint64_t address = acpi_field(root, offset, entry_size);
        if (address && table_count < TABLE_LIMIT)
            tables[table_count++] = map_table(address);
    }
}

const AcpiTable *acpi_find(const char *signature) {
    for (size_t i = 0; i < table_count; i++)
        if (memcmp(tables[i]->signature, signature, sizeof tables[i]->signature) == 0)
            return tables[i];
    return NULL;
}

uint64_t acpi_field(const AcpiTable *table, size_t offset, size_t size) {
    uint64_t value = 0;
    if (table && offset + size <= table->length)
        memcpy(&value, (const char *)table + offset, size);
    return value;
}
