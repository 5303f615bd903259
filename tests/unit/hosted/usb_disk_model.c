// The disk of usb_model.h: Bulk-Only Transport 1.0, and SCSI.
#include <string.h>

#include "tests/unit/hosted/usb_model.h"
#include "tests/unit/test.h"

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    return size ? big_endian(bytes, size - 1) << 8 | bytes[size - 1] : 0;
}

static size_t expected_size(const ModelDisk *disk) {
    uint32_t size;
    memcpy(&size, disk->work.wrapper + 8, sizeof size);
    return size;
}

static void fail(ModelDisk *disk, uint8_t key, uint8_t code, uint8_t qualifier) {
    memcpy(disk->work.sense, (uint8_t[]){key, code, qualifier}, 3);
    disk->work.outcome = 1;
    disk->work.size = 0;
}

static void reply(ModelDisk *disk, const void *bytes, size_t size) {
    disk->work.data = memcpy(disk->work.reply, bytes, size);
    disk->work.size = size;
}

static void access_sectors(ModelDisk *disk, bool is_write, uint64_t sector, size_t count) {
    CHECK(sector + count <= disk->sector_count && 512 * count == expected_size(disk));
    CHECK(disk->work.wrapper[12] == (is_write ? 0 : 0x80));
    disk->last_sector = sector;
    disk->largest_transfer = MAX(disk->largest_transfer, 512 * count);
    disk->work.data = disk->contents + 512 * sector % MODEL_DISK_SIZE;
    disk->work.size = 512 * count;
    if (is_write && disk->is_protected)
        fail(disk, 7, 0x27, 0);
}

static void use_medium(ModelDisk *disk, const uint8_t *command) {
    uint32_t short_capacity[] = {__builtin_bswap32(MIN(disk->sector_count - 1, UINT32_MAX)),
                                 __builtin_bswap32(512)};
    uint64_t long_capacity[4] = {__builtin_bswap64(disk->sector_count - 1), __builtin_bswap32(512)};
    switch (command[0]) {
    case 0x00: break;
    case 0x25: reply(disk, short_capacity, sizeof short_capacity); break;
    case 0x9e: reply(disk, long_capacity, MIN(big_endian(command + 10, 4), sizeof long_capacity)); break;
    case 0x28:
    case 0x2a:
        access_sectors(disk, command[0] & 2, big_endian(command + 2, 4), big_endian(command + 7, 2));
        break;
    case 0x88:
    case 0x8a:
        access_sectors(disk, command[0] & 2, big_endian(command + 2, 8), big_endian(command + 10, 4));
        break;
    default:
        if (command[0] == 0x35 && !disk->has_no_cache)
            disk->flushes++;
        else
            fail(disk, 5, 0x20, 0);
    }
}

static void execute(ModelDisk *disk, unsigned unit, const uint8_t *command) {
    const uint8_t *sense = disk->work.sense;
    DiskFault fault = disk->work.fault;
    CHECK(unit <= disk->last_unit);
    if (command[0] == 0x03)
        reply(disk, (uint8_t[18]){0x70, 0, sense[0], [7] = 10, [12] = sense[1], sense[2]}, 18);
    else if (command[0] == 0x12)
        reply(disk, "\0\x80\6\2\x1f\0\0\0Ibrik   Model  stick    1.00", 36);
    else if (command[0] == 0x1b)
        disk->needs_start &= !(command[4] & 1);
    else if (disk->empty_units >> unit & 1)
        fail(disk, 2, 0x3a, 0);
    else if (disk->needs_start || usb_model.now < disk->ready_time)
        fail(disk, 2, 4, disk->needs_start ? 2 : 1);
    else if (fault == FAULT_POWER_ON_ATTENTION || fault == FAULT_NEW_MEDIUM)
        fail(disk, 6, fault == FAULT_NEW_MEDIUM ? 0x28 : 0x29, 0);
    else if (fault == FAULT_STALLED_DATA || fault == FAULT_SKIPPED_DATA)
        fail(disk, 0xb, 0, 0);
    else
        use_medium(disk, command);
}

static int take_command(ModelDisk *disk, const uint8_t *data, size_t size) {
    static const uint8_t lengths[8] = {6, 10, 10, 0, 16, 12};
    CHECK(size == 31 && memcmp(data, "USBC", 4) == 0 && data[14] == lengths[data[15] >> 5]);
    memcpy(disk->work.wrapper, data, 31);
    disk->commands++;
    disk->work.fault = disk->next_fault;
    disk->next_fault = FAULT_NONE;
    disk->work.outcome = disk->work.size = 0;
    if (disk->work.fault == FAULT_STALLED_COMMAND) {
        disk->work.stage = AWAITS_RESET;
        return MODEL_STALL;
    }
    execute(disk, data[13], data + 15);
    bool skips_data = disk->work.fault == FAULT_SKIPPED_DATA && data[12];
    disk->work.stage = disk->work.fault == FAULT_HANG       ? HAS_HUNG
                       : expected_size(disk) && !skips_data ? MOVES_DATA
                                                            : OWES_STATUS;
    return 31;
}

static int move_data(ModelDisk *disk, bool is_in, uint8_t *data, size_t size) {
    CHECK(size == expected_size(disk) && is_in == disk->work.wrapper[12] >> 7);
    disk->work.stage = disk->work.fault == FAULT_BROKEN_DATA ? AWAITS_RESET : OWES_STATUS;
    if (disk->work.fault == FAULT_BROKEN_DATA || disk->work.outcome)
        return disk->work.outcome ? MODEL_STALL : MODEL_ERROR;
    memcpy(is_in ? data : disk->work.data, is_in ? disk->work.data : data, disk->work.size);
    return disk->work.size;
}

static int give_status(ModelDisk *disk, uint8_t *data) {
    DiskFault fault = disk->work.fault;
    disk->work.fault = FAULT_NONE;
    if (fault == FAULT_STALLED_STATUS || fault == FAULT_EMPTY_PACKET)
        return fault == FAULT_EMPTY_PACKET ? 0 : MODEL_STALL;
    uint32_t words[4] = {0x53425355, 0, expected_size(disk) - disk->work.size, disk->work.outcome};
    memcpy(&words[1], disk->work.wrapper + 4, 4);
    words[1] += fault == FAULT_WRONG_TAG;
    words[2] += fault == FAULT_RESIDUE || disk->has_false_residues;
    words[3] = fault == FAULT_PHASE_ERROR ? 2 : words[3];
    disk->work.stage = fault == FAULT_WRONG_TAG || fault == FAULT_PHASE_ERROR ? AWAITS_RESET : AWAITS_COMMAND;
    memcpy(data, words, 13);
    return 13;
}

int model_disk_transfer(ModelDevice *device, bool is_in, uint8_t *data, size_t size) {
    ModelDisk *disk = &device->disk;
    if (disk->work.stage == MOVES_DATA && disk->work.fault == FAULT_UNPLUGGED) {
        model_unplug(device->port);
        return MODEL_SILENCE;
    }
    switch (disk->work.stage) {
    case AWAITS_COMMAND: return CHECK(!is_in) ? take_command(disk, data, size) : MODEL_STALL;
    case MOVES_DATA: return move_data(disk, is_in, data, size);
    case OWES_STATUS: return CHECK(is_in) ? give_status(disk, data) : MODEL_STALL;
    default: return CHECK(disk->work.stage == HAS_HUNG) ? MODEL_SILENCE : MODEL_STALL;
    }
}
