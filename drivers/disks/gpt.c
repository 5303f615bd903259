#include "drivers/disks/gpt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define TABLE_SIZE_LIMIT MIB // the usual size is 16 KiB

enum { PRIMARY_HEADER_SECTOR = 1 };

typedef struct __attribute__((packed)) {
    char signature[8];
    uint32_t revision, size, checksum, reserved;
    uint64_t own_sector, other_sector, first_usable, last_usable;
    uint8_t disk_guid[GUID_SIZE];
    uint64_t table_sector;
    uint32_t entry_count, entry_size, table_checksum;
} Header;

typedef struct __attribute__((packed)) {
    uint8_t type[GUID_SIZE], guid[GUID_SIZE];
    uint64_t first, last, attributes;
    uint16_t name[36];
} Entry;

_Static_assert(sizeof(Header) == 92 && sizeof(Entry) == 128, "tables 5.5 and 5.6");

static size_t table_size(const Header *header) {
    return (size_t)header->entry_count * header->entry_size;
}

static Status read_header(const Partition *disk, uint64_t sector, Header *header) {
    uint8_t bytes[BLOCK_SMALLEST_SECTOR];
    RETURN_IF_FAILED(partition_read(disk, sector * disk->disk->sector_size, bytes, sizeof bytes));
    memcpy(header, bytes, sizeof *header);
    memset(bytes + offsetof(Header, checksum), 0, sizeof header->checksum);
    bool is_valid = memcmp(header->signature, "EFI PART", sizeof header->signature) == 0 &&
                    header->size >= sizeof *header && header->size <= sizeof bytes &&
                    crc32(0, bytes, header->size) == header->checksum && header->own_sector == sector &&
                    header->entry_count > 0 && header->entry_size >= sizeof(Entry) &&
                    table_size(header) <= TABLE_SIZE_LIMIT && header->table_sector < disk->sector_count;
    return is_valid ? STATUS_OK : ENOENT;
}

// NULL for one that is unused.
static const Entry *entry_at(const Header *header, const uint8_t *table, size_t index) {
    const Entry *entry = (const Entry *)(table + index * header->entry_size);
    return memcmp(entry->type, (uint8_t[GUID_SIZE]){0}, GUID_SIZE) != 0 ? entry : NULL;
}

static bool is_sound(const Header *header, const uint8_t *table, const Entry *entry) {
    for (size_t i = 0; i < header->entry_count; i++) {
        const Entry *other = entry_at(header, table, i);
        if (other && other != entry &&
            ((other->first <= entry->last && entry->first <= other->last) ||
             memcmp(other->guid, entry->guid, GUID_SIZE) == 0))
            return false;
    }
    return entry->first > PRIMARY_HEADER_SECTOR && entry->first >= header->first_usable &&
           entry->first <= entry->last && entry->last <= header->last_usable;
}

static Status search(const Header *header, const uint8_t *table, const uint8_t *guid, Partition *found) {
    for (size_t i = 0; i < header->entry_count; i++) {
        const Entry *entry = entry_at(header, table, i);
        if (!entry || memcmp(entry->guid, guid, GUID_SIZE) != 0)
            continue;
        found->first_sector = entry->first;
        found->sector_count = entry->last - entry->first + 1;
        return is_sound(header, table, entry) && entry->last < found->disk->sector_count ? STATUS_OK
                                                                                         : EUCLEAN;
    }
    return ENOENT;
}

// The caller frees `*table`, after a failure too.
static Status read_table(const Partition *disk, uint64_t header_sector, Header *header, uint8_t **table) {
    RETURN_IF_FAILED(read_header(disk, header_sector, header));
    free(*table);
    if (!(*table = malloc(table_size(header))))
        return ENOMEM;
    RETURN_IF_FAILED(
        partition_read(disk, header->table_sector * disk->disk->sector_size, *table, table_size(header)));
    return crc32(0, *table, table_size(header)) == header->table_checksum ? STATUS_OK : ENOENT;
}

Status gpt_find(const Partition *whole_disk, const uint8_t guid[GUID_SIZE], Partition *found) {
    Header header;
    uint8_t *table = NULL;
    *found = *whole_disk;
    Status status = read_table(whole_disk, PRIMARY_HEADER_SECTOR, &header, &table);
    if (status == ENOENT)
        status = read_table(whole_disk, whole_disk->sector_count - 1, &header, &table);
    if (status == STATUS_OK)
        status = search(&header, table, guid, found);
    free(table);
    return status == ERANGE ? ENOENT : status;
}
