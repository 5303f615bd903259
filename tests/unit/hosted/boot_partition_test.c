#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "drivers/disks/boot_partition.h"
#include "tests/unit/hosted/model_disk.h"
#include "tests/unit/test.h"

enum { DISK_SIZE = 8 * MIB, START = 2 * MIB, SIZE = 3 * MIB, MARK_SECTOR = 3 };

static BootIdentity identity;
static const char *reason;

// The boot partition lies between two others.
static void make_disk(ModelDisk *disk, uint32_t sector_size, const char *mark) {
    char command[512];
    snprintf(
        command, sizeof command,
        "printf '%%s\\n' g n 1 '' +1M n 2 '' +3M n 3 '' +1M x u 2 04030201-0605-0807-090a-0b0c0d0e0f10 r w | "
        "fdisk --sector-size %u image",
        sector_size);
    model_disk_open(disk, sector_size, DISK_SIZE, command);
    memcpy(disk->bytes + START + MARK_SECTOR * sector_size, mark, strlen(mark));
    identity = (BootIdentity){{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
                              sector_size,
                              START / sector_size,
                              SIZE / sector_size,
                              MARK_SECTOR,
                              "this boot"};
}

static Status search_among(ModelDisk *disks, size_t count, Partition *found) {
    static char *buffer;
    buffer = buffer ?: partition_allocate_buffer();
    BootSearch search = {.identity = &identity, .buffer = buffer};
    for (size_t i = 0; i < count; i++) {
        boot_partition_examine(&disks[i].device, &search);
        CHECK_EQUAL(disks[i].write_count + disks[i].flush_count, 0);
    }
    return boot_partition_conclude(&search, found, &reason);
}

TEST(only_the_mark_tells_a_disk_from_its_copies) {
    for (uint32_t sector_size = 512; sector_size <= 4096; sector_size *= 8) {
        ModelDisk disks[4];
        Partition found;
        make_disk(&disks[0], sector_size, "an earlier boot");
        model_disk_open(&disks[1], sector_size, DISK_SIZE, "true");
        make_disk(&disks[2], sector_size, "this boot");
        make_disk(&disks[3], sector_size, "this boot");
        CHECK(search_among(disks, 3, &found) == STATUS_OK && found.disk == &disks[2].device &&
              found.is_writable);
        CHECK_EQUAL(search_among(disks, 2, &found), ENODEV);
        CHECK_STRING(reason, "was not found, but only another disk with the same image");
        CHECK_EQUAL(search_among(disks, 4, &found), ENOTUNIQ);
        disks[0].failure = ETIMEDOUT;
        CHECK_EQUAL(search_among(disks, 3, &found), STATUS_OK);
        CHECK_EQUAL(search_among(disks, 2, &found), ETIMEDOUT);
        identity.sector_count++;
        CHECK_EQUAL(search_among(disks + 2, 1, &found), ENODEV);
        for (size_t i = 0; i < COUNT_OF(disks); i++)
            model_disk_close(&disks[i]);
    }
}

TEST(a_damaged_table_gives_way_to_its_backup_and_a_cut_disk_is_refused) {
    ModelDisk disk;
    Partition found;
    make_disk(&disk, 512, "this boot");
    disk.device.sector_count = (START + SIZE) / 512 - 1;
    CHECK_EQUAL(search_among(&disk, 1, &found), EUCLEAN);
    disk.device.sector_count = DISK_SIZE / 512;
    disk.bytes[2 * 512 + 128 + 33] ^= 1; // where the partition starts
    CHECK(search_among(&disk, 1, &found) == STATUS_OK && found.first_sector == START / 512);
    disk.bytes[DISK_SIZE - 512 + 40] ^= 1;
    CHECK_EQUAL(search_among(&disk, 1, &found), ENODEV);
    model_disk_close(&disk);
}

TEST(no_write_leaves_the_partition) {
    ModelDisk disk;
    Partition found;
    static char bytes[SIZE + 1];
    make_disk(&disk, 4096, "this boot");
    REQUIRE(search_among(&disk, 1, &found) == STATUS_OK);
    CHECK_EQUAL(partition_write(&found, 0, bytes, SIZE + 1), ERANGE);
    CHECK_EQUAL(partition_write(&found, SIZE, bytes, 1), ERANGE);
    CHECK_EQUAL(partition_write(&found, (uint64_t)-4096, bytes, 8192), ERANGE);
    CHECK_EQUAL(partition_write(&(Partition){found.disk, 0, 1, false, found.buffer}, 0, bytes, 1), EROFS);
    CHECK_EQUAL(disk.write_count, 0);
    CHECK_EQUAL(partition_write(&found, 1, bytes, SIZE - 1), STATUS_OK);
    CHECK_EQUAL(disk.journal_size, SIZE / 4096);
    CHECK(disk.journal[0].sector == START / 4096 &&
          disk.journal[disk.journal_size - 1].sector == (START + SIZE) / 4096 - 1);
    model_disk_close(&disk);
}
