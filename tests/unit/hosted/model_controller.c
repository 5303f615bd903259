#include "tests/unit/hosted/model_controller.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/virtual.h"
#include "tests/unit/test.h"

ModelController hardware;

static uint64_t transferred;

PciFunction model_plug_in(void (*act)(void)) {
    static uint8_t bus;
    hardware = (ModelController){.act = act};
    return (PciFunction){.bus = ++bus};
}

static void note_disk(BlockDevice *disk, UNUSED void *argument) {
    REQUIRE(hardware.disk_count < MODEL_DISK_LIMIT);
    hardware.disks[hardware.disk_count++] = disk;
}

Status model_find_disks(BlockFinder *find, PciFunction function) {
    hardware.disk_count = 0;
    return find(function, note_disk, NULL);
}

static bool holds_contents(uint64_t offset, const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i += sizeof offset)
        if (*(const uint64_t *)(bytes + i) != offset + i)
            return false;
    return true;
}

void model_move_bytes(bool writes, uint64_t offset, uint8_t *bytes, size_t size) {
    for (size_t i = 0; !writes && i < size; i += sizeof offset)
        *(uint64_t *)(bytes + i) = offset + i;
    CHECK(hardware.may_transfer && holds_contents(offset, bytes, size));
    transferred += size;
}

void model_exercise(BlockDevice *disk) {
    static const size_t sizes[] = {1,           4 * KIB,   4 * KIB + 1, 8 * KIB,
                                   8 * KIB + 1, 128 * KIB, 129 * KIB,   BLOCK_TRANSFER_LIMIT};
    uint8_t *buffer = model_allocate(BLOCK_TRANSFER_LIMIT);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = align_up(sizes[i], disk->sector_size), count = size / disk->sector_size;
        uint64_t sector = disk->sector_count - count;
        transferred = 0;
        CHECK_EQUAL(disk->operations->read(disk, sector, count, buffer), STATUS_OK);
        CHECK(holds_contents(sector * disk->sector_size, buffer, size));
        CHECK_EQUAL(disk->operations->write(disk, sector, count, buffer), STATUS_OK);
        CHECK_EQUAL(transferred, 2 * size);
    }
    CHECK_EQUAL(disk->operations->flush(disk), STATUS_OK);
    free(buffer);
}

bool model_wait_until(bool (*done)(void *argument), void *argument, uint64_t duration) {
    for (uint64_t end = hardware.time + duration; hardware.time <= end; hardware.time += MILLISECOND) {
        hardware.act();
        if (done(argument))
            return true;
    }
    return false;
}

bool model_wait_for_bits(const volatile uint32_t *address, uint32_t mask, uint32_t value, uint64_t duration) {
    for (uint64_t end = hardware.time + duration; hardware.time <= end; hardware.time += MILLISECOND) {
        hardware.act();
        if ((*address & mask) == value)
            return true;
    }
    return false;
}

void *model_allocate(size_t size) {
    size = align_up(size, SMALL_PAGE_SIZE);
    return memset(aligned_alloc(SMALL_PAGE_SIZE, size), 0, size);
}
