// Tells the partition that the firmware loaded us from, among disks that it only reads.
//
// Disks that were written from one image have the same GUIDs. So the partition must also hold the mark, new
// at each boot, that the loader wrote to it through the firmware.
#pragma once

#include "drivers/disks/gpt.h"

typedef struct {
    uint8_t guid[GUID_SIZE];
    uint32_t sector_size;
    uint64_t first_sector, sector_count;
    uint64_t mark_sector; // from the partition's start
    uint8_t mark[32];
} BootIdentity;

// Starts with the first two fields set, and the rest zero.
typedef struct {
    const BootIdentity *identity;
    char *buffer;
    unsigned match_count;
    Partition match;
    bool has_seen_copy;
    Status failure; // of a disk that could not be judged
} BootSearch;

// `search` is a BootSearch.
BlockVisitor boot_partition_examine;
// Gives the one match, made writable. Otherwise fails, with a `*reason` that completes "The boot medium ...".
Status boot_partition_conclude(const BootSearch *search, Partition *found, const char **reason);
