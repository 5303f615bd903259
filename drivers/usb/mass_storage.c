#include "drivers/usb/mass_storage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/usb/hub.h"
#include "drivers/usb/scsi.h"

enum { CLASS_MASS_STORAGE = 8, SUBCLASS_SCSI = 6, PROTOCOL_BULK_ONLY = 0x50 };
// Older sticks fail on more at once than Windows and Linux send them. Linux sends those for USB 3 a megabyte.
enum { USB2_TRANSFER_LIMIT = 120 * KIB, BOUNCE_SIZE = 64 * KIB };

typedef struct {
    BlockDevice block;
    ListNode node; // in the host's list
    UsbHost *host;
    struct Storage *storage; // NULL once the device or its medium is gone
    ScsiUnit unit;
} Disk;

typedef struct Storage {
    ListNode node; // in the controller's list
    BulkOnly transport;
    uint8_t *answer;
    uint8_t *bounce;     // for a controller that cannot reach all of memory
    unsigned unit_count; // 0 until it is first probed
    Disk *disks[BULK_ONLY_UNIT_LIMIT];
} Storage;

static UsbDevice *device_of(const Storage *storage) {
    return storage->transport.function->device;
}

static bool is_usable(const Storage *storage) {
    const UsbDevice *device = device_of(storage);
    return !device->slot.xhci->failure && !device->slot.is_unplugged && !device->port->must_restart;
}

static bool is_present(const Disk *disk) {
    return disk->storage && is_usable(disk->storage);
}

// Whatever is there later becomes another Disk, so that nothing meant for this one can reach it.
static void forget(Disk *disk) {
    if (disk && disk->storage) {
        disk->storage->disks[disk->unit.number] = NULL;
        disk->storage = NULL;
    }
}

static Status transfer(Disk *disk, bool is_write, uint64_t sector, size_t count, uint8_t *buffer) {
    const XhciSlot *slot = &device_of(disk->storage)->slot;
    size_t sector_size = disk->block.sector_size;
    uint8_t *bounce = xhci_can_reach(slot->xhci, buffer, count * sector_size) ? NULL : disk->storage->bounce;
    size_t limit = bounce                           ? BOUNCE_SIZE
                   : slot->speed == USB_SUPER_SPEED ? XHCI_TRANSFER_LIMIT
                                                    : USB2_TRANSFER_LIMIT;
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, limit / sector_size);
        uint8_t *part = buffer + done * sector_size;
        size_t size = step * sector_size;
        if (bounce && is_write)
            memcpy(bounce, part, size);
        RETURN_IF_FAILED(
            scsi_transfer(&disk->unit, is_write, sector + done, step, bounce ? bounce : part, size));
        if (bounce && !is_write)
            memcpy(part, bounce, size);
    }
    return STATUS_OK;
}

static bool enter(Disk *disk) {
    usb_host_enter(disk->host);
    return is_present(disk);
}

static Status leave(Disk *disk, Status status) {
    if (status == STATUS_OK && disk->storage) // it has earned as many restarts as a new device
        device_of(disk->storage)->port->attempts = 0;
    if (status == ENODEV)
        forget(disk);
    usb_host_leave(disk->host);
    return status;
}

static Status read_sectors(BlockDevice *block, uint64_t sector, size_t count, void *buffer) {
    Disk *disk = (Disk *)block;
    return leave(disk, enter(disk) ? transfer(disk, false, sector, count, buffer) : ENODEV);
}

static Status write_sectors(BlockDevice *block, uint64_t sector, size_t count, const void *buffer) {
    Disk *disk = (Disk *)block;
    return leave(disk, enter(disk) ? transfer(disk, true, sector, count, (uint8_t *)buffer) : ENODEV);
}

static Status flush(BlockDevice *block) {
    Disk *disk = (Disk *)block;
    return leave(disk, enter(disk) ? scsi_flush(&disk->unit) : ENODEV);
}

static void name_place(const Storage *storage, uint8_t number, char text[BLOCK_TEXT_SIZE]) {
    char port[USB_PORT_NAME_SIZE];
    usb_port_name(device_of(storage)->port, port);
    if (storage->unit_count > 1)
        snprintf(text, BLOCK_TEXT_SIZE, "USB port %s, unit %u: ", port, number);
    else
        snprintf(text, BLOCK_TEXT_SIZE, "USB port %s: ", port);
}

static Status add_disk(Storage *storage, uint8_t number) {
    static const BlockOperations operations = {read_sectors, write_sectors, flush};
    UsbDevice *device = device_of(storage);
    Disk found = {.block = {.operations = &operations},
                  .host = device->slot.xhci->host,
                  .storage = storage,
                  .unit = {.transport = &storage->transport, .number = number, .answer = storage->answer}};
    name_place(storage, number, found.block.model);
    RETURN_IF_FAILED(scsi_identify(&found.unit, &found.block));
    Disk *disk = storage->disks[number] = malloc(sizeof *disk);
    if (!disk)
        return ENOMEM;
    *disk = found;
    list_append(&disk->host->disks, &disk->node);
    return STATUS_OK;
}

// An empty slot of a card reader is no failure.
static Status probe_unit(Storage *storage, uint8_t number) {
    Disk *known = storage->disks[number];
    Status status = known ? scsi_check_medium(&known->unit) : ENODEV;
    if (status != STATUS_OK)
        forget(known);
    if (status == ENODEV && is_usable(storage))
        status = add_disk(storage, number);
    if (status == STATUS_OK || status == ENODEV)
        return STATUS_OK;
    usb_port_warn(device_of(storage)->port, "the disk does not answer", status);
    return status;
}

Status usb_storage_probe_all(Xhci *xhci) {
    Status first_failure = STATUS_OK;
    for (ListNode *node = xhci->storages.first; node; node = node->next) {
        Storage *storage = CONTAINER_OF(node, Storage, node);
        if (storage->unit_count == 0 && is_usable(storage))
            storage->unit_count = bulk_only_unit_count(&storage->transport);
        for (unsigned number = 0; number < storage->unit_count && is_usable(storage); number++) {
            Status status = probe_unit(storage, number);
            first_failure = first_failure ? first_failure : status;
        }
    }
    return first_failure;
}

size_t usb_storage_list_disks(UsbHost *host, BlockDevice **disks, size_t limit) {
    size_t count = 0;
    for (ListNode *node = host->disks.first; node && count < limit; node = node->next)
        if (is_present(CONTAINER_OF(node, Disk, node)))
            disks[count++] = &CONTAINER_OF(node, Disk, node)->block;
    return count;
}

static void free_buffers(Storage *storage) {
    bulk_only_close(&storage->transport);
    xhci_free(storage->answer, XHCI_PAGE);
    xhci_free(storage->bounce, BOUNCE_SIZE);
}

static Status start(UsbFunction *function) {
    Storage *storage = function->state;
    Xhci *xhci = function->device->slot.xhci;
    RETURN_IF_FAILED(bulk_only_open(&storage->transport, function));
    storage->answer = xhci_allocate(xhci, XHCI_PAGE);
    storage->bounce = xhci->has_64_bit_dma ? NULL : xhci_allocate(xhci, BOUNCE_SIZE);
    if (!storage->answer || (!xhci->has_64_bit_dma && !storage->bounce)) {
        free_buffers(storage);
        return ENOMEM;
    }
    list_append(&xhci->storages, &storage->node);
    return STATUS_OK;
}

static void stop(UsbFunction *function) {
    Storage *storage = function->state;
    for (unsigned number = 0; number < storage->unit_count; number++)
        forget(storage->disks[number]);
    list_remove(&function->device->slot.xhci->storages, &storage->node);
    free_buffers(storage);
}

const UsbDriver usb_storage_driver = {
    .name = "disk",
    .class = CLASS_MASS_STORAGE,
    .subclass = SUBCLASS_SCSI,
    .protocol = PROTOCOL_BULK_ONLY,
    .pipes = 1 << PIPE_BULK_IN | 1 << PIPE_BULK_OUT,
    .state_size = sizeof(Storage),
    .start = start,
    .stop = stop,
};
