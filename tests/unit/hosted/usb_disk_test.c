// USB disks that misbehave, against usb_model.h.
#include <errno.h>
#include <string.h>

#include "tests/unit/hosted/usb_steps.h"

TEST(a_usb_disk_recovers_from_each_fault_of_its_transport) {
    model_begin((ModelOptions){0});
    ModelDevice *disk = model_plug(&plug(USB2_PORT, model_hub(MODEL_HIGH))->ports[0], model_disk(MODEL_FULL));
    expect_working_disk(disk);
    uint8_t *buffer = model_allocate_high(100 * KIB);
    for (unsigned i = 0; i < 20 * FAULT_LAST_RECOVERABLE; i++) { // enough to take every ring round
        disk->disk.next_fault = 1 + i % FAULT_LAST_RECOVERABLE;
        CHECK_EQUAL(write_and_compare(disks[0], disk, i, 1 + i * 37 % 200), STATUS_OK);
        disk->disk.next_fault = 1 + i % FAULT_LAST_RECOVERABLE;
        CHECK_EQUAL(disks[0]->operations->read(disks[0], i, 200, buffer), STATUS_OK);
        CHECK(memcmp(buffer, disk->disk.contents + 512 * i, 100 * KIB) == 0);
    }
    usb_platform_free(buffer, 100 * KIB);
    CHECK(disk->resets == 1 && disk->disk.largest_transfer == 120 * KIB);
    end_with_warnings("");
}

TEST(a_usb_disk_that_is_lost_fails_until_it_is_found_again) {
    static const DiskFault faults[] = {FAULT_NEW_MEDIUM, FAULT_HANG, FAULT_UNPLUGGED};
    model_begin((ModelOptions){0});
    ModelDevice *disk = plug(USB3_PORT, model_disk(MODEL_SUPER));
    expect_working_disk(disk);
    for (size_t i = 0; i < 3 * COUNT_OF(faults); i++) {
        BlockDevice *old = disks[0];
        disk->disk.next_fault = faults[i / 3];
        CHECK_EQUAL(write_and_compare(old, disk, 0, 8), faults[i / 3] == FAULT_HANG ? ETIMEDOUT : ENODEV);
        if (!disk->port)
            plug(USB3_PORT, disk);
        expect_working_disk(disk);
        unsigned commands = disk->disk.commands;
        CHECK_EQUAL(write_and_compare(old, disk, 0, 8), ENODEV);
        CHECK_EQUAL(disk->disk.commands, commands);
    }
    end_with_warnings("");
}

TEST(a_usb_disk_says_why_it_cannot_write) {
    model_begin((ModelOptions){0});
    ModelDevice *disk = plug(USB2_PORT, model_disk(MODEL_HIGH));
    expect_working_disk(disk);
    disk->disk.next_fault = FAULT_RESIDUE;
    CHECK_EQUAL(write_and_compare(disks[0], disk, 0, 8), EIO);
    disk->disk.is_protected = true;
    CHECK_EQUAL(write_and_compare(disks[0], disk, 0, 8), EROFS);
    CHECK(disks[0]->operations->flush(disks[0]) == STATUS_OK && disk->disk.flushes == 1);
    disk->disk.ready_time = UINT64_MAX;
    CHECK_EQUAL(disks[0]->operations->flush(disks[0]), ETIMEDOUT);
    CHECK_EQUAL(find_disks(), ETIMEDOUT);
    end_with_warnings("USB model: port 3: the disk does not answer: Connection timed out\n");
}

TEST(a_slow_large_and_careless_usb_disk_works) {
    model_begin((ModelOptions){0});
    ModelDevice *disk = model_disk(MODEL_SUPER);
    plug(USB2_PORT, model_disk(MODEL_HIGH))->disk.empty_units = 1; // a card reader, which is there first
    disk->arrival_delay = 2 * SECOND;
    disk->disk.ready_time = 9 * SECOND;
    disk->disk.needs_start = disk->disk.has_no_cache = disk->disk.has_false_residues = true;
    disk->disk.sector_count = 1UL << 35;
    expect_working_disk(plug(USB3_PORT, disk));
    CHECK_EQUAL(disks[0]->sector_count, 1UL << 35);
    CHECK_EQUAL(write_and_compare(disks[0], disk, (1UL << 35) - 8, 8), STATUS_OK);
    CHECK_EQUAL(disk->disk.last_sector, (1UL << 35) - 8);
    CHECK_EQUAL(disks[0]->operations->flush(disks[0]), STATUS_OK);
    end_with_warnings("");
}

TEST(a_card_reader_offers_the_slots_that_are_filled) {
    model_begin((ModelOptions){0});
    ModelDevice *reader = plug(USB2_PORT, model_disk(MODEL_HIGH));
    reader->disk.last_unit = 3;
    reader->disk.empty_units = 0xb;
    expect_working_disk(reader);
    BlockDevice *card = disks[0];
    CHECK_STRING(card->model, "USB port 3, unit 2: Ibrik Model stick");
    reader->disk.empty_units = 0xa;
    CHECK(find_disks() == STATUS_OK && disk_count == 2 && disks[0] == card &&
          strstr(disks[1]->model, "unit 0"));
    end_with_warnings("");
}
