#include "drivers/usb/scsi.h"

#include <errno.h>
#include <string.h>

#include "drivers/usb/hub.h"

#define READY_POLL_PERIOD (100 * MILLISECOND)
enum { TRY_LIMIT = 4, INQUIRY_SIZE = 36, SENSE_SIZE = 18, CAPACITY_10_SIZE = 8, CAPACITY_16_SIZE = 32 };

enum {
    TEST_UNIT_READY = 0x00,
    REQUEST_SENSE = 0x03,
    INQUIRY = 0x12,
    START_UNIT = 0x1b,
    READ_CAPACITY_10 = 0x25,
    READ_10 = 0x28,
    WRITE_10 = 0x2a,
    SYNCHRONIZE_CACHE = 0x35,
    READ_16 = 0x88,
    WRITE_16 = 0x8a,
    READ_CAPACITY_16 = 0x9e,
};

enum {
    KEY_RECOVERED = 1,
    KEY_NOT_READY = 2,
    KEY_ILLEGAL_REQUEST = 5,
    KEY_UNIT_ATTENTION = 6,
    KEY_PROTECTED = 7
};
enum {
    SENSE_NO_UNIT = 0x25,
    SENSE_MEDIUM_CHANGED = 0x28,
    SENSE_NO_MEDIUM = 0x3a,
    SENSE_NOT_READY = 0x04,
    QUALIFIER_NEEDS_START = 2
};
enum { TYPE_DISK = 0x00, TYPE_SIMPLE_DISK = 0x0e };

typedef struct {
    uint8_t key, code, qualifier;
} Sense;

static uint64_t get_big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

static void put_big_endian(uint8_t *bytes, size_t size, uint64_t value) {
    for (; size > 0; value >>= 8)
        bytes[--size] = value;
}

static UsbDevice *device_of(const ScsiUnit *unit) {
    return unit->transport->function->device;
}

static ScsiCommand question(const ScsiUnit *unit, uint8_t operation, uint8_t length, size_t size) {
    ScsiCommand command = {
        .unit = unit->number, .length = length, .bytes = {operation}, .buffer = unit->answer, .size = size};
    if (length == 6)
        command.bytes[4] = size;
    return command;
}

static Status read_sense(const ScsiUnit *unit, Sense *sense) {
    const uint8_t *bytes = unit->answer;
    ScsiCommand command = question(unit, REQUEST_SENSE, 6, SENSE_SIZE);
    RETURN_IF_FAILED(bulk_only_run(unit->transport, &command));
    bool has_descriptors = (bytes[0] & 0x7e) == 0x72;
    if (command.has_failed || command.transferred < (has_descriptors ? 4 : 14))
        return EIO;
    *sense = has_descriptors ? (Sense){bytes[1] & 0xf, bytes[2], bytes[3]}
                             : (Sense){bytes[2] & 0xf, bytes[12], bytes[13]};
    return STATUS_OK;
}

// Besides the failures of scsi.h: EAGAIN is worth another try at once, and EBUSY later. ENOTSUP is a refusal,
// and ESTALE a new medium.
static Status judge(const ScsiUnit *unit, Sense sense) {
    if (sense.code == SENSE_NO_MEDIUM)
        return ENODEV;
    if (sense.key == KEY_NOT_READY && sense.code == SENSE_NOT_READY &&
        sense.qualifier == QUALIFIER_NEEDS_START)
        bulk_only_run(unit->transport,
                      &(ScsiCommand){.unit = unit->number, .length = 6, .bytes = {START_UNIT, [4] = 1}});
    switch (sense.key) {
    case KEY_RECOVERED: return STATUS_OK;
    case KEY_NOT_READY: return EBUSY;
    // On all units but the first, QEMU 7.2 gives SENSE_NO_UNIT for any cause, a unit attention too.
    case KEY_ILLEGAL_REQUEST: return sense.code == SENSE_NO_UNIT ? EAGAIN : ENOTSUP;
    case KEY_UNIT_ATTENTION: return sense.code == SENSE_MEDIUM_CHANGED ? ESTALE : EAGAIN;
    case KEY_PROTECTED: return EROFS;
    default: return EAGAIN;
    }
}

static Status try_once(const ScsiUnit *unit, ScsiCommand *command) {
    Sense sense = {0};
    Status status = bulk_only_run(unit->transport, command);
    if (status == STATUS_OK && command->has_failed)
        status = read_sense(unit, &sense);
    if (status == STATUS_OK)
        return command->has_failed ? judge(unit, sense) : STATUS_OK;
    if (status == ENODEV || status == ETIMEDOUT)
        return status;
    return device_of(unit)->port->must_restart ? EIO : EAGAIN;
}

static Status run(const ScsiUnit *unit, ScsiCommand *command) {
    uint64_t deadline = usb_platform_now() + BLOCK_TIME_OUT;
    for (unsigned tries = 0; tries < TRY_LIMIT;) {
        Status status = try_once(unit, command);
        if (status != EAGAIN && status != EBUSY)
            return status;
        if (usb_platform_now() >= deadline || device_of(unit)->port->must_restart)
            return ETIMEDOUT;
        if (status == EBUSY)
            xhci_delay(device_of(unit)->slot.xhci, READY_POLL_PERIOD);
        tries += status == EAGAIN;
    }
    return EIO;
}

static Status outcome_of(Status status) {
    return status == ESTALE ? ENODEV : status == ENOTSUP ? EIO : status;
}

// Some devices claim to have left out what they have plainly sent (Linux's US_FL_IGNORE_RESIDUE).
static Status ask(ScsiUnit *unit, ScsiCommand command, size_t least) {
    Status status = ESTALE;
    for (unsigned i = 0; i < TRY_LIMIT && status == ESTALE; i++)
        status = run(unit, &command);
    RETURN_IF_FAILED(outcome_of(status));
    unit->has_false_residues |= command.size && command.size != CAPACITY_16_SIZE && command.residue &&
                                command.transferred == command.size;
    return command.transferred < least ? EIO : STATUS_OK;
}

// The vendor and the product, with the padding between and after them left out.
static void name_model(const uint8_t *inquiry, char *model) {
    size_t length = 0;
    for (size_t i = 8; i < 32; i++) {
        bool follows_word = length > 0 && model[length - 1] != ' ',
             is_visible = inquiry[i] > ' ' && inquiry[i] <= '~';
        if (follows_word && (!is_visible || i == 16))
            model[length++] = ' ';
        if (is_visible)
            model[length++] = inquiry[i];
    }
    model[length - (length > 0 && model[length - 1] == ' ')] = '\0';
}

static Status read_capacity(ScsiUnit *unit, BlockDevice *disk) {
    size_t width = sizeof(uint32_t);
    RETURN_IF_FAILED(ask(unit, question(unit, READ_CAPACITY_10, 10, CAPACITY_10_SIZE), CAPACITY_10_SIZE));
    if (get_big_endian(unit->answer, width) == UINT32_MAX) {
        ScsiCommand command = question(unit, READ_CAPACITY_16, 16, CAPACITY_16_SIZE);
        command.bytes[1] = 0x10; // the service action
        command.bytes[13] = CAPACITY_16_SIZE;
        width = sizeof(uint64_t);
        RETURN_IF_FAILED(ask(unit, command, width + sizeof(uint32_t)));
    }
    disk->sector_count = get_big_endian(unit->answer, width) + 1;
    disk->sector_size = get_big_endian(unit->answer + width, sizeof(uint32_t));
    return disk->sector_size < BLOCK_SMALLEST_SECTOR || disk->sector_size > BLOCK_LARGEST_SECTOR ? ENODEV
                                                                                                 : STATUS_OK;
}

Status scsi_identify(ScsiUnit *unit, BlockDevice *disk) {
    memset(unit->answer, 0, INQUIRY_SIZE); // the answer may be short
    RETURN_IF_FAILED(ask(unit, question(unit, INQUIRY, 6, INQUIRY_SIZE), 1));
    if (unit->answer[0] != TYPE_DISK && unit->answer[0] != TYPE_SIMPLE_DISK)
        return ENODEV;
    name_model(unit->answer, disk->model + strlen(disk->model));
    RETURN_IF_FAILED(ask(unit, question(unit, TEST_UNIT_READY, 6, 0), 0));
    return read_capacity(unit, disk);
}

Status scsi_check_medium(ScsiUnit *unit) {
    ScsiCommand command = question(unit, TEST_UNIT_READY, 6, 0);
    return outcome_of(run(unit, &command));
}

Status scsi_transfer(ScsiUnit *unit, bool is_write, uint64_t sector, size_t count, const void *buffer,
                     size_t size) {
    bool is_far = sector + count > UINT32_MAX;
    uint8_t operation = is_far ? (is_write ? WRITE_16 : READ_16) : (is_write ? WRITE_10 : READ_10);
    ScsiCommand command = question(unit, operation, is_far ? 16 : 10, size);
    command.is_write = is_write;
    command.buffer = buffer;
    put_big_endian(command.bytes + 2, is_far ? 8 : 4, sector);
    put_big_endian(command.bytes + (is_far ? 12 : 7), 2, count);
    RETURN_IF_FAILED(outcome_of(run(unit, &command)));
    return command.transferred == size && (command.residue == 0 || unit->has_false_residues) ? STATUS_OK
                                                                                             : EIO;
}

// Most sticks have no cache, and refuse.
Status scsi_flush(ScsiUnit *unit) {
    ScsiCommand command = question(unit, SYNCHRONIZE_CACHE, 10, 0);
    Status status = unit->has_no_cache ? ENOTSUP : run(unit, &command);
    unit->has_no_cache = status == ENOTSUP;
    return unit->has_no_cache ? STATUS_OK : outcome_of(status);
}
