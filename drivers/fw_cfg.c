#include "drivers/fw_cfg.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/x86_64/device.h"

enum { SELECTOR_PORT = 0x510, DATA_PORT = 0x511 };
enum { ITEM_SIGNATURE = 0x00, ITEM_DIRECTORY = 0x19 };

typedef struct { // big-endian
    uint32_t size;
    uint16_t item, reserved;
    char name[56];
} DirectoryEntry;

_Static_assert(sizeof(DirectoryEntry) == 64, "struct FWCfgFile");

static void read_bytes(void *buffer, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = port_read8(DATA_PORT);
}

static void read_item(uint16_t item, void *buffer, size_t size) {
    port_write16(SELECTOR_PORT, item);
    read_bytes(buffer, size);
}

static bool find_entry(const char *name, DirectoryEntry *entry) {
    uint32_t count;
    read_item(ITEM_DIRECTORY, &count, sizeof count);
    for (count = be32toh(count); count > 0; count--) {
        read_bytes(entry, sizeof *entry);
        if (strncmp(entry->name, name, sizeof entry->name) == 0)
            return true;
    }
    return false;
}

Status fw_cfg_read_file(const char *name, char **contents, size_t *size) {
    char signature[4];
    read_item(ITEM_SIGNATURE, signature, sizeof signature);
    if (memcmp(signature, "QEMU", sizeof signature) != 0)
        return ENODEV;
    DirectoryEntry entry;
    if (!find_entry(name, &entry))
        return ENOENT;
    *size = be32toh(entry.size);
    *contents = malloc(*size);
    if (!*contents)
        return ENOMEM;
    read_item(be16toh(entry.item), *contents, *size);
    return STATUS_OK;
}
