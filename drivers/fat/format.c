#include "drivers/fat/format.h"

#include <string.h>

enum { FIRST_YEAR = 80 };                // counted from 1900
#define EARLIEST_TIME INT64_C(315532800) // 1980-01-01
#define LATEST_TIME INT64_C(4354819199)  // 2107-12-31

enum { LONG_ATTRIBUTES = 0x0f, ATTRIBUTE_MASK = 0x3f, IS_LAST_PART = 0x40, CHECKSUM_OFFSET = 13 };

// Where a part has its units.
static const uint8_t unit_offsets[] = {1, 3, 5, 7, 9, 14, 16, 18, 20, 22, 24, 28, 30};
enum { UNITS_PER_SLOT = sizeof unit_offsets };

void fat_slot_describe(FatSlot *slot, uint32_t first_cluster, uint32_t size, time_t time) {
    struct tm parts;
    time = MIN(MAX(time, EARLIEST_TIME), LATEST_TIME);
    gmtime_r(&time, &parts);
    slot->access_date = slot->date =
        (parts.tm_year - FIRST_YEAR) << 9 | (parts.tm_mon + 1) << 5 | parts.tm_mday;
    slot->time = parts.tm_hour << 11 | parts.tm_min << 5 | parts.tm_sec / 2;
    if (!slot->creation_date) {
        slot->creation_date = slot->date;
        slot->creation_time = slot->time;
    }
    slot->cluster_high = first_cluster >> 16;
    slot->cluster_low = first_cluster;
    slot->size = size;
}

unsigned fat_part_count(const FatName *name, const uint8_t short_name[FAT_SHORT_NAME_SIZE]) {
    FatName spelt;
    fat_name_from_short(short_name, &spelt);
    bool is_exact = spelt.length == name->length &&
                    memcmp(spelt.units, name->units, name->length * sizeof *name->units) == 0;
    return is_exact ? 0 : (name->length + UNITS_PER_SLOT - 1) / UNITS_PER_SLOT;
}

// A name that does not fill its last part ends in a zero, and then in ones.
FatSlot fat_part(const FatName *name, const uint8_t short_name[FAT_SHORT_NAME_SIZE], unsigned number) {
    FatSlot part = {.attributes = LONG_ATTRIBUTES};
    uint8_t *bytes = (uint8_t *)&part;
    bytes[0] = number | (number * UNITS_PER_SLOT >= name->length ? IS_LAST_PART : 0);
    bytes[CHECKSUM_OFFSET] = fat_name_checksum(short_name);
    for (size_t i = 0; i < UNITS_PER_SLOT; i++) {
        size_t position = (number - 1) * UNITS_PER_SLOT + i;
        uint16_t unit = position < name->length    ? name->units[position]
                        : position == name->length ? 0
                                                   : UINT16_MAX;
        memcpy(bytes + unit_offsets[i], &unit, sizeof unit);
    }
    return part;
}

unsigned fat_read_parts(const FatSlot *slots, uint32_t slot, FatName *name) {
    uint8_t checksum = fat_name_checksum(slots[slot].name);
    name->length = 0;
    for (unsigned number = 1; number <= slot; number++) {
        const FatSlot *part = &slots[slot - number];
        const uint8_t *bytes = (const uint8_t *)part;
        if ((part->attributes & ATTRIBUTE_MASK) != LONG_ATTRIBUTES ||
            (unsigned)(bytes[0] & ~IS_LAST_PART) != number || bytes[CHECKSUM_OFFSET] != checksum)
            return 0;
        for (size_t i = 0; i < UNITS_PER_SLOT && name->length < FAT_NAME_LIMIT; i++) {
            uint16_t unit = bytes[unit_offsets[i]] | bytes[unit_offsets[i] + 1] << 8;
            if (unit == 0)
                break;
            name->units[name->length++] = unit;
        }
        if (bytes[0] & IS_LAST_PART)
            return number;
    }
    return 0;
}
