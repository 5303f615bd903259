#include "drivers/disks/disks.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "drivers/disks/ahci.h"
#include "drivers/disks/boot_partition.h"
#include "drivers/disks/nvme.h"
#include "drivers/usb/usb.h"
#include "kernel/system.h"
#include "kernel/x86_64/port.h"

// UEFI 2.10, sections 10.3.1 and 10.3.4.
enum {
    NODE_HEADER_SIZE = 4,
    NODE_MESSAGING = 3,
    MESSAGING_USB = 5,
    MESSAGING_SATA = 18,
    MESSAGING_NVME = 23
};

typedef struct {
    const char *name;
    uint32_t class_code;
    uint8_t node_subtype;
    BlockFinder *find_disks;
    const char *absence; // why a machine that booted from such a disk has no such controller
} Driver;

static const Driver drivers[] = {
    {"USB", PCI_CLASS_XHCI, MESSAGING_USB, usb_find_disks,
     "is on a USB controller other than xHCI, which has no driver"},
    {"NVMe", PCI_CLASS_NVME, MESSAGING_NVME, nvme_find_disks,
     "is hidden behind RAID or VMD: turn that off in the firmware's settings"},
    {"AHCI", PCI_CLASS_AHCI, MESSAGING_SATA, ahci_find_disks,
     "is on a SATA controller that is not in AHCI mode: choose that in the firmware's settings"},
};

// PCI's visitors take no argument.
static struct {
    const Driver *driver; // NULL for any
    unsigned controller_count;
    BootSearch boot;
    int descriptor;
} search;

static const Driver *driver_for(PciFunction function) {
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (drivers[i].class_code == function.class_code)
            return &drivers[i];
    return NULL;
}

static const Driver *driver_on_boot_path(void) {
    const uint8_t *path = handover.partition.device_path;
    for (size_t offset = 0, size; offset + NODE_HEADER_SIZE <= handover.partition.device_path_size;
         offset += size) {
        size = MAX(path[offset + 2] | path[offset + 3] << 8, NODE_HEADER_SIZE);
        for (size_t i = 0; i < COUNT_OF(drivers); i++)
            if (path[offset] == NODE_MESSAGING && path[offset + 1] == drivers[i].node_subtype)
                return &drivers[i];
    }
    return NULL;
}

static Status search_controller(PciFunction function) {
    const Driver *driver = driver_for(function);
    if (!driver || (search.driver && driver != search.driver))
        return STATUS_OK;
    search.controller_count++;
    Status status = driver->find_disks(function, boot_partition_examine, &search.boot);
    if (status != STATUS_OK)
        search.boot.failure = status;
    return search.boot.match_count > 0 ? ECANCELED : STATUS_OK;
}

static Status check_marked(const char **reason) {
    switch (handover.partition.state) {
    case BOOT_PARTITION_MARKED: return STATUS_OK;
    case BOOT_PARTITION_NOT_GPT: *reason = "has no GUID partition table"; return ENOTSUP;
    case BOOT_PARTITION_NO_ROOM: *reason = "is not FAT32, or has too few reserved sectors"; return ENOTSUP;
    default: *reason = "was write-protected when the machine started"; return EROFS;
    }
}

Status disks_find_boot_partition(char *buffer, Partition *found, const char **reason) {
    RETURN_IF_FAILED(check_marked(reason));
    const BootPartition *marked = &handover.partition;
    static BootIdentity identity;
    _Static_assert(sizeof identity.mark == sizeof marked->mark, "the loader's mark");
    identity = (BootIdentity){.sector_size = marked->block_size,
                              .first_sector = marked->first_block,
                              .sector_count = marked->block_count,
                              .mark_sector = marked->mark_block};
    memcpy(identity.guid, marked->guid, sizeof identity.guid);
    memcpy(identity.mark, marked->mark, sizeof identity.mark);
    search.driver = driver_on_boot_path();
    search.controller_count = 0;
    search.boot = (BootSearch){.identity = &identity, .buffer = buffer};
    pci_enumerate_all(search_controller);
    Status status = boot_partition_conclude(&search.boot, found, reason);
    if (status != STATUS_OK && !search.driver)
        *reason = "is no USB, NVMe or SATA disk";
    else if (status != STATUS_OK && search.controller_count == 0)
        *reason = search.driver->absence;
    return status;
}

static void describe_disk(BlockDevice *disk, UNUSED void *argument) {
    system_print(search.descriptor, "  %s, %" PRIu64 " sectors of %u bytes\n", disk->model,
                 disk->sector_count, disk->sector_size);
}

static Status describe_controller(PciFunction function) {
    const Driver *driver = driver_for(function);
    Status status = driver ? driver->find_disks(function, describe_disk, NULL) : STATUS_OK;
    if (status != STATUS_OK)
        system_print(search.descriptor, "  %s controller at %02x:%02x.%u: %s\n", driver->name, function.bus,
                     function.device, function.function, strerror(status));
    return STATUS_OK;
}

void disks_describe(int descriptor) {
    search.descriptor = descriptor;
    pci_enumerate_all(describe_controller);
}

// The other disks need no more than the flush that ends each save.
void disks_shut_down(void) {
    nvme_shut_down();
}
