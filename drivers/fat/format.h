// FAT32 as it lies on a disk, from Microsoft's specification. This and name.h use nothing of the kernel,
// since `ibrik image` links them too.
#pragma once

#include <time.h>

#include "drivers/fat/name.h"

enum { FAT_FIRST_CLUSTER = 2, FAT_END_OF_CHAIN = 0x0fffffff };

typedef struct __attribute__((packed)) {
    uint8_t jump[3], maker[8];
    uint16_t sector_size;
    uint8_t sectors_per_cluster;
    uint16_t reserved_sectors;
    uint8_t table_count;
    uint16_t root_entries, short_sector_count;
    uint8_t media;
    uint16_t short_table_sectors, sectors_per_track, heads;
    uint32_t hidden_sectors, sector_count, table_sectors;
    uint16_t flags, version;
    uint32_t root_cluster;
    uint16_t information_sector;
    uint8_t further[460];
    uint16_t signature;
} FatBootSector;

typedef struct {
    uint32_t lead_signature, reserved[120], signature, free_count, next_free, reserved_too[3],
        trail_signature;
} FatInformation;

_Static_assert(sizeof(FatBootSector) == 512 && sizeof(FatInformation) == 512, "the BPB and FSInfo");

enum { FAT_SLOT_LIMIT = 65536, FAT_SLOT_DELETED = 0xe5 };
enum { FAT_IS_LABEL = 0x08, FAT_IS_DIRECTORY = 0x10, FAT_IS_CHANGED = 0x20 };

typedef struct {
    uint8_t name[FAT_SHORT_NAME_SIZE], attributes, case_flags, creation_hundredths;
    uint16_t creation_time, creation_date, access_date, cluster_high, time, date, cluster_low;
    uint32_t size;
} FatSlot;

_Static_assert(sizeof(FatSlot) == 32, "a directory entry");

static inline uint32_t fat_slot_cluster(const FatSlot *slot) {
    return (uint32_t)slot->cluster_high << 16 | slot->cluster_low;
}

// Sets where the contents are, and when they were written.
void fat_slot_describe(FatSlot *slot, uint32_t first_cluster, uint32_t size, time_t time);

// A long name lies in parts, which are the slots before its entry; part 1 is the nearest.

// Zero if the short name alone spells it.
unsigned fat_part_count(const FatName *name, const uint8_t short_name[FAT_SHORT_NAME_SIZE]);
FatSlot fat_part(const FatName *name, const uint8_t short_name[FAT_SHORT_NAME_SIZE], unsigned number);
// Of the entry `slots[slot]`. Returns how many parts there are, or zero if they do not belong to it.
unsigned fat_read_parts(const FatSlot *slots, uint32_t slot, FatName *name);
