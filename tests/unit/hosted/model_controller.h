// Stands in for the machine under a disk driver, whose source a test includes after this file. The registers
// are plain memory. The test's model of the controller acts whenever the driver waits, and time passes only
// then. A physical address is a pointer.
#pragma once

#include "drivers/block.h"
#include "kernel/x86_64/device.h"

enum { MODEL_DISK_LIMIT = 4 };

typedef struct {
    _Alignas(8) uint8_t registers[16 * KIB];
    void (*act)(void);
    uint64_t time;
    bool may_transfer;
    BlockDevice *disks[MODEL_DISK_LIMIT];
    size_t disk_count;
} ModelController;

extern ModelController hardware;

#define REGISTER(offset) (*(uint32_t *)(hardware.registers + (offset)))
#define POINTER_AT(place) ((uint8_t *)(*(uint32_t *)(place) | (uint64_t)((uint32_t *)(place))[1] << 32))

// Resets the model, and returns a function that the driver has not seen.
PciFunction model_plug_in(void (*act)(void));
// Leaves the disks in the model.
Status model_find_disks(BlockFinder *find, PciFunction function);
// Moves bytes between memory and a disk whose contents are a function of the offset. What is written must
// agree.
void model_move_bytes(bool writes, uint64_t offset, uint8_t *bytes, size_t size);
// Reads and writes back sectors of many counts, up to the end of the disk.
void model_exercise(BlockDevice *disk);

bool model_wait_until(bool (*done)(void *argument), void *argument, uint64_t duration);
bool model_wait_for_bits(const volatile uint32_t *address, uint32_t mask, uint32_t value, uint64_t duration);
void *model_allocate(size_t size);

#define block_wait_until model_wait_until
#define block_wait_for_bits model_wait_for_bits
#define block_delay(duration) (hardware.act(), hardware.time += (duration))
#define device_allocate model_allocate
#define device_physical_address(pointer) ((uint64_t)(pointer))
#define pci_enable(controller) (hardware.may_transfer = true)
#define pci_stop_transfers(controller) (hardware.may_transfer = false)
#define pci_map(controller, base_register, offset, size) ((void *)(hardware.registers + (offset)))
#define pci_is_same(first, second) ((first).bus == (second).bus)
