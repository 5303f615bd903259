#include "boot/partition.h"

#include "boot/firmware.h"

enum { SMALLEST_BLOCK_SIZE = 512 };

// No two boots share both the second and the count of cycles since reset. The entropy, where the firmware
// has any, covers a clock that has stopped.
static void choose_mark(BootPartition *partition, const Handover *handover) {
    struct {
        char prefix[MARK_PREFIX_SIZE];
        CalendarTime time;
        uint64_t time_stamp, random;
    } mark = {MARK_PREFIX, handover->time, handover->time_stamp, partition_field(handover->entropy, 8)};
    _Static_assert(sizeof mark == BOOT_MARK_SIZE, "the mark has no unused byte at its end");
    __builtin_memcpy(partition->mark, &mark, sizeof mark);
}

void partition_identify(Handover *handover, EFI_HANDLE device) {
    BootPartition *partition = &handover->partition;
    const uint8_t *path = firmware_protocol(device, (EFI_GUID)EFI_DEVICE_PATH_PROTOCOL_GUID);
    EFI_BLOCK_IO *disk = firmware_protocol(device, (EFI_GUID)EFI_BLOCK_IO_PROTOCOL_GUID);
    if (!path || !partition_read_device_path(partition, path) || !disk ||
        disk->Media->BlockSize < SMALLEST_BLOCK_SIZE) {
        partition->state = BOOT_PARTITION_NOT_GPT;
        return;
    }
    partition->block_size = disk->Media->BlockSize;
    choose_mark(partition, handover);
    partition->state = partition_write_mark(partition, disk, firmware_allocate(partition->block_size));
}
