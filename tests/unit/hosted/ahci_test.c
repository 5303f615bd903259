// The AHCI driver against a model of what QEMU's controller never does. Offsets are the specification's.
#include "tests/unit/hosted/model_controller.h"
#include "tests/unit/test.h"

#define ahci_find_disks modelled_ahci_find_disks
#include "drivers/disks/ahci.c" // NOLINT(bugprone-suspicious-include)

enum { CAP = 0x00, GHC = 0x04, PI = 0x0c, VS = 0x10, CAP2 = 0x24, BOHC = 0x28 };
enum {
    CLB = 0x00,
    FB = 0x08,
    IS = 0x10,
    CMD = 0x18,
    TFD = 0x20,
    SIG = 0x24,
    SSTS = 0x28,
    SCTL = 0x2c,
    CI = 0x38
};
enum {
    ST = 1,
    SUD = 2,
    FRE = 1 << 4,
    FR = 1 << 14,
    CR = 1 << 15,
    BSY = 0x80,
    DRDY = 0x40,
    BOS = 1,
    OOS = 2,
    BB = 0x10
};
#define PORT(number, offset) REGISTER(0x100 + 0x80 * (number) + (offset))

typedef struct {
    uint32_t signature, sector_size; // no signature for an empty port
    uint64_t sector_count, spun_up_at;
    bool is_stuck, is_mute, fails; // a reset frees one that is stuck
    unsigned flush_count;
} Drive;

static Drive drives[32];
static uint64_t bios_lets_go_at;

static bool is_large(const Drive *drive) {
    return drive->sector_count >> 28;
}

static void model_identify(const Drive *drive, uint16_t *words) {
    memset(words, 0, 512);
    memcpy(words + 27, "oMed l  ", sizeof "oMed l  ");
    *(uint32_t *)(words + 60) = MIN(drive->sector_count, 0xfffffff);
    words[83] = is_large(drive) ? 0x4400 : 0x4000;
    *(uint64_t *)(words + 100) = is_large(drive) ? drive->sector_count : 0;
    words[106] = drive->sector_size > 512 ? 0x5000 : 0xffff;
    words[117] = drive->sector_size > 512 ? drive->sector_size / 2 : 0xffff;
}

static void run_command(Drive *drive, const uint8_t *header) {
    const uint8_t *table = POINTER_AT(header + 8), command = table[2];
    uint8_t *memory = POINTER_AT(table + 0x80);
    size_t size = header[2] ? *(const uint32_t *)(table + 0x8c) + 1 : 0;
    CHECK((uintptr_t)header % 1024 == 0 && (uintptr_t)table % 128 == 0 && (header[0] & 0x1f) == 5);
    CHECK(table[0] == 0x27 && table[1] == 0x80);
    if (command == 0xec && CHECK_EQUAL(size, 512)) {
        model_identify(drive, (uint16_t *)memory);
    } else if (command == (is_large(drive) ? 0xea : 0xe7)) {
        drive->flush_count += size == 0;
    } else {
        bool writes = header[0] & 0x40;
        uint64_t high = is_large(drive) ? *(const uint32_t *)(table + 8) & 0xffffff : table[7] & 0xfU;
        size_t count = is_large(drive) ? *(const uint16_t *)(table + 12) : table[12] ?: 256;
        CHECK_EQUAL(command, is_large(drive) ? (writes ? 0x35 : 0x25) : (writes ? 0xca : 0xc8));
        CHECK(size == count * drive->sector_size && (table[7] & 0x40));
        model_move_bytes(writes,
                         (high << 24 | (*(const uint32_t *)(table + 4) & 0xffffff)) * drive->sector_size,
                         memory, size);
    }
}

// A drive shows itself only once its port is told to spin it up, and is busy for a while.
static void act_as_port(unsigned number) {
    Drive *drive = &drives[number];
    uint32_t command = PORT(number, CMD);
    CHECK(!(command & ST) || (command & CR) || ((command & FRE) && !(PORT(number, TFD) & BSY)));
    PORT(number, CMD) = (command & ~(CR | FR)) | (command & ST ? CR : 0) | (command & FRE ? FR : 0);
    PORT(number, CI) &= command & ST;
    bool is_resetting = PORT(number, SCTL) & 1;
    CHECK(!is_resetting || !(command & ST));
    drive->is_stuck &= !is_resetting;
    bool is_linked = drive->signature && (command & SUD) && !is_resetting;
    bool is_ready = is_linked && !drive->is_stuck && hardware.time >= drive->spun_up_at;
    PORT(number, SSTS) = is_linked ? 0x133 : 0;
    PORT(number, TFD) = is_ready ? DRDY : BSY;
    PORT(number, SIG) = is_ready ? drive->signature : UINT32_MAX;
    PORT(number, IS) = 0;
    if (!PORT(number, CI) || drive->is_mute || !is_ready)
        return;
    if (drive->fails) {
        PORT(number, IS) = 1 << 30;
        drive->is_stuck = true;
        return;
    }
    CHECK(drive->signature == 0x101 && (uintptr_t)POINTER_AT(&PORT(number, FB)) % 256 == 0);
    run_command(drive, POINTER_AT(&PORT(number, CLB)));
    PORT(number, CI) = 0;
}

static void act(void) {
    if (REGISTER(BOHC) & OOS)
        REGISTER(BOHC) = hardware.time < bios_lets_go_at ? OOS | BOS | BB : OOS;
    if (REGISTER(GHC) >> 31)
        CHECK(!(REGISTER(BOHC) & BOS) || hardware.time > 2 * SECOND);
    for (unsigned number = 0; number < COUNT_OF(drives); number++)
        if (REGISTER(PI) >> number & 1)
            act_as_port(number);
        else
            CHECK_EQUAL(PORT(number, CMD), 0);
}

static PciFunction plug_in(uint32_t ports) {
    PciFunction function = model_plug_in(act);
    memset(drives, 0, sizeof drives);
    drives[0] = (Drive){0x101, 512, .sector_count = 0xabcdef123456};
    REGISTER(CAP) = 1U << 31 | 1 << 27;
    REGISTER(VS) = 0x10301;
    REGISTER(PI) = ports;
    return function;
}

TEST(sata_disks_of_every_kind_are_found_on_scattered_ports) {
    PciFunction function = plug_in(0x80000117);
    drives[1] = (Drive){.signature = 0xeb140101};
    drives[4] = (Drive){0x101, 512, .sector_count = 0xfedcba9, .is_stuck = true};
    drives[31] = (Drive){0x101, 4096, .sector_count = 0x123456789, .spun_up_at = 9 * SECOND};
    PORT(0, CMD) = ST | SUD | FRE | CR | FR; // as the firmware left it
    REQUIRE(model_find_disks(ahci_find_disks, function) == STATUS_OK && hardware.disk_count == 3);
    CHECK_STRING(hardware.disks[2]->model, "SATA port 31: Model");
    for (size_t i = 0; i < 3; i++) {
        const Drive *drive = &drives[(unsigned[]){0, 4, 31}[i]];
        CHECK(hardware.disks[i]->sector_size == drive->sector_size &&
              hardware.disks[i]->sector_count == drive->sector_count);
        model_exercise(hardware.disks[i]);
        CHECK_EQUAL(drive->flush_count, 1);
    }
    CHECK(hardware.time < 10 * SECOND);
}

TEST(the_bios_is_given_two_seconds_to_hand_ahci_over) {
    for (bios_lets_go_at = SECOND; bios_lets_go_at <= 100 * SECOND; bios_lets_go_at *= 100) {
        PciFunction function = plug_in(1);
        REGISTER(CAP2) = 1;
        REGISTER(BOHC) = BOS;
        CHECK(model_find_disks(ahci_find_disks, function) == STATUS_OK && hardware.disk_count == 1);
        CHECK((REGISTER(BOHC) & OOS) && hardware.time >= SECOND && hardware.time < 3 * SECOND);
    }
}

TEST(a_sata_disk_that_never_answers_keeps_no_other_from_being_found) {
    PciFunction function = plug_in(7);
    drives[1] = drives[2] = drives[0];
    drives[0].spun_up_at = UINT64_MAX;
    drives[1].is_mute = true;
    CHECK(model_find_disks(ahci_find_disks, function) == ETIMEDOUT && hardware.disk_count == 1);
    CHECK(hardware.time < 3 * BLOCK_TIME_OUT && !(PORT(1, CMD) & CR));
}

TEST(a_sata_port_is_stopped_after_a_failure_and_reset_before_its_next_use) {
    PciFunction function = plug_in(1);
    REQUIRE(model_find_disks(ahci_find_disks, function) == STATUS_OK);
    BlockDevice *disk = hardware.disks[0];
    drives[0].fails = true;
    CHECK_EQUAL(disk->operations->flush(disk), EIO);
    CHECK_EQUAL(disk->operations->flush(disk), ENODEV);
    drives[0].fails = false;
    REQUIRE(model_find_disks(ahci_find_disks, function) == STATUS_OK);
    model_exercise(disk);
    drives[0].signature = 0;
    CHECK_EQUAL(disk->operations->flush(disk), ENODEV);
    CHECK(hardware.time < SECOND);
}

TEST(a_controller_of_32_bits_is_given_no_address_beyond_them) {
    PciFunction function = plug_in(1);
    REGISTER(CAP) = 0;
    CHECK(model_find_disks(ahci_find_disks, function) == ENOTSUP && PORT(0, CLB) == 0);
}
