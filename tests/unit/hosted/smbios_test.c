#include "drivers/smbios.h"

#include <stdlib.h>
#include <string.h>

#include "tests/unit/test.h"

// A structure without strings, the system's with two, and the end.
static const uint8_t table[] = "\0\4\0\0\0\0"
                               "\1\10\1\0\2\1\0\3Model\0Maker\0\0"
                               "\177\4\2\0\0";

TEST(smbios_strings_are_found_by_number) {
    CHECK_STRING(smbios_string(table, sizeof table, SMBIOS_SYSTEM, 4), "Maker");
    CHECK_STRING(smbios_string(table, sizeof table, SMBIOS_SYSTEM, 5), "Model");
    for (unsigned offset = 6; offset <= 8; offset++)
        CHECK_STRING(smbios_string(table, sizeof table, SMBIOS_SYSTEM, offset), "");
    CHECK_STRING(smbios_string(table, sizeof table, SMBIOS_BOARD, 4), "");
}

TEST(a_cut_smbios_table_is_not_read_past_its_end) {
    enum { END_OF_SYSTEM = 27 };
    for (size_t size = 1; size <= sizeof table; size++) {
        uint8_t *part = memcpy(malloc(size), table, size);
        CHECK_STRING(smbios_string(part, size, SMBIOS_SYSTEM, 4), size < END_OF_SYSTEM ? "" : "Maker");
        free(part);
    }
}

TEST(both_kinds_of_smbios_entry_point_are_read) {
    uint8_t old[SMBIOS_ENTRY_SIZE] = {'_', 'S', 'M', '_', [0x16] = 7, [0x1B] = 1, [0x1C] = 9};
    uint8_t new[SMBIOS_ENTRY_SIZE] = {'_', 'S', 'M', '3', '_', [0x0E] = 1, [0x14] = 1};
    CHECK(smbios_locate(old).size == 7 && smbios_locate(old).address == 1 << 24);
    CHECK(smbios_locate(new).size == 1 << 16 && smbios_locate(new).address == 4 * GIB);
    CHECK_EQUAL(smbios_locate((uint8_t[SMBIOS_ENTRY_SIZE]){0}).size, 0);
}
