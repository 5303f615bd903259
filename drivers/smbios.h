// The firmware's names for the machine (DMTF's SMBIOS specification 3.6, chapters 5 to 7).
#pragma once

#include "kernel/base.h"

enum { SMBIOS_ENTRY_SIZE = 32 };
typedef enum { SMBIOS_FIRMWARE, SMBIOS_SYSTEM, SMBIOS_BOARD } SmbiosType;

typedef struct {
    uint64_t address;
    uint32_t size; // zero if the entry point is of no known kind
} SmbiosPlace;

// Takes a 32-bit or a 64-bit entry point.
SmbiosPlace smbios_locate(const uint8_t entry[SMBIOS_ENTRY_SIZE]);
// The string that the byte at `offset` of the first structure of this type names. Empty if there is none, or
// the table is damaged.
const char *smbios_string(const uint8_t *table, size_t size, SmbiosType type, unsigned offset);
