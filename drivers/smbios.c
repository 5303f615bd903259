#include "drivers/smbios.h"

#include <string.h>

enum { HEADER_SIZE = 4, END_OF_TABLE = 127 };

SmbiosPlace smbios_locate(const uint8_t entry[SMBIOS_ENTRY_SIZE]) {
    SmbiosPlace place = {0};
    if (memcmp(entry, "_SM3_", 5) == 0) {
        memcpy(&place.size, entry + 0x0C, sizeof(uint32_t));
        memcpy(&place.address, entry + 0x10, sizeof(uint64_t));
    } else if (memcmp(entry, "_SM_", 4) == 0) {
        memcpy(&place.size, entry + 0x16, sizeof(uint16_t));
        memcpy(&place.address, entry + 0x18, sizeof(uint32_t));
    }
    return place;
}

// A structure is its type, its length, the rest of that length, and strings that end in two nulls.
const char *smbios_string(const uint8_t *table, size_t size, SmbiosType type, unsigned offset) {
    for (size_t at = 0; at + HEADER_SIZE <= size && table[at] != END_OF_TABLE;) {
        size_t length = table[at + 1], strings = at + length;
        const char *end =
            length >= HEADER_SIZE && strings < size ? memmem(table + strings, size - strings, "\0", 2) : NULL;
        if (!end)
            break;
        if (table[at] == type) {
            unsigned number = offset < length ? table[at + offset] : 0;
            const char *text = (const char *)table + strings;
            for (; number > 1 && text < end; number--)
                text += strlen(text) + 1;
            return number == 1 ? text : "";
        }
        at = (const uint8_t *)end + 2 - table;
    }
    return "";
}
