// The NVMe driver against a model of what QEMU's controller never does. Offsets are the specification's.
#include "tests/unit/hosted/model_controller.h"
#include "tests/unit/test.h"

#define nvme_find_disks modelled_nvme_find_disks
#define nvme_shut_down modelled_nvme_shut_down
#include "drivers/disks/nvme.c" // NOLINT(bugprone-suspicious-include)

enum { CAP = 0x00, VS = 0x08, CC = 0x14, CSTS = 0x1c, AQA = 0x24, ASQ = 0x28, ACQ = 0x30, PAGE = 4096 };
#define SECTOR_COUNT UINT64_C(0x123456789)

typedef struct {
    uint8_t *submissions, *completions;
    unsigned size, head;
    bool phase;
} ModelQueue;

static struct {
    unsigned stride_shift, transfer_shift, flush_count;
    uint64_t ready_at, shut_down_at;
    bool is_mute, has_cache, is_write_protected, has_counted_queues;
    ModelQueue queues[2];
} nvme;

static uint32_t *doorbell(unsigned number) {
    return &REGISTER(0x1000 + number * (4 << nvme.stride_shift));
}

// Namespace 1 has sectors of 512 bytes, 2 is not attached, 3 has metadata, and 4 has 4096 bytes in format 17.
static unsigned model_identify(uint32_t subject, uint32_t id, uint8_t *page) {
    memset(page, 0, PAGE);
    if (subject == 1) {
        memcpy(page + 24, "Model   ", sizeof "Model   ");
        page[77] = nvme.transfer_shift;
        page[516] = 4;
        page[525] = nvme.has_cache;
    } else if (subject == 2 && CHECK(REGISTER(VS) >= 0x10100)) {
        memcpy(page, (uint32_t[]){1, 3, 4}, 3 * sizeof id);
    } else if (id != 2) {
        *(uint64_t *)page = SECTOR_COUNT;
        page[26] = id == 4 ? 0x21 : id == 3;
        page[128 + 2] = page[128 + 4 + 2] = 9;
        page[128 + 4] = 8;
        page[128 + 17 * 4 + 2] = 12;
    }
    return 0;
}

static unsigned model_administer(const uint32_t *words) {
    ModelQueue *queue = &nvme.queues[1];
    switch (words[0] & 0xff) {
    case 0x06: return model_identify(words[10], words[1], POINTER_AT(words + 6));
    case 0x00: queue->submissions = NULL; return 0;
    case 0x04:
        CHECK(!queue->submissions);
        queue->completions = NULL;
        return 0;
    case 0x09: nvme.has_counted_queues = words[10] == 7; return 0;
    case 0x05:
        CHECK(nvme.has_counted_queues && (words[10] & 0xffff) == 1 &&
              words[10] >> 16 <= (REGISTER(CAP) & 0xffff) && words[11] == 1);
        *queue =
            (ModelQueue){.completions = POINTER_AT(words + 6), .size = (words[10] >> 16) + 1, .phase = true};
        return 0;
    case 0x01:
        CHECK(queue->completions && words[11] == 0x10001);
        queue->submissions = POINTER_AT(words + 6);
        return 0;
    default: return 0x001;
    }
}

static unsigned model_access(const uint32_t *words) {
    uint8_t opcode = words[0];
    nvme.flush_count += opcode == 0;
    if (opcode == 1 && nvme.is_write_protected)
        return 0x020;
    size_t sector_size = words[1] == 4 ? 4096 : 512,
           size = opcode ? ((words[12] & 0xffff) + 1) * sector_size : 0;
    CHECK(nvme.transfer_shift == 0 || size <= (size_t)PAGE << nvme.transfer_shift);
    for (size_t done = 0; done < size; done += PAGE) {
        const void *entry = done == 0          ? words + 6
                            : size <= 2 * PAGE ? words + 8
                                               : (void *)(POINTER_AT(words + 8) + (done / PAGE - 1) * 8);
        model_move_bytes(opcode == 1, *(const uint64_t *)(words + 10) * sector_size + done, POINTER_AT(entry),
                         MIN(PAGE, size - done));
    }
    return 0;
}

static void serve(unsigned number) {
    ModelQueue *queue = &nvme.queues[number];
    if (!queue->submissions || queue->head == *doorbell(2 * number))
        return;
    CHECK_EQUAL(*doorbell(2 * number + 1), queue->head); // the last completion was taken
    const uint32_t *words = (uint32_t *)(queue->submissions + 64 * queue->head);
    unsigned code = number ? model_access(words) : model_administer(words);
    *(uint32_t *)(queue->completions + 16 * queue->head + 12) =
        code << 17 | queue->phase << 16 | words[0] >> 16;
    queue->head = (queue->head + 1) % queue->size;
    queue->phase ^= queue->head == 0;
}

static void act(void) {
    bool is_enabled = REGISTER(CC) & 1, is_ready = REGISTER(CSTS) & 1;
    CHECK(is_enabled || is_ready || hardware.time >= nvme.ready_at); // not disabled while it becomes ready
    if (is_enabled && !is_ready && hardware.time >= nvme.ready_at) {
        CHECK_EQUAL(REGISTER(CC), 0x460001);
        nvme.queues[0] = (ModelQueue){POINTER_AT(&REGISTER(ASQ)), POINTER_AT(&REGISTER(ACQ)),
                                      (REGISTER(AQA) & 0xfff) + 1, 0, true};
        REGISTER(CSTS) = 1;
    } else if (!is_enabled) {
        memset(nvme.queues, 0, sizeof nvme.queues);
        memset(doorbell(0), 0, PAGE);
        REGISTER(CSTS) = 0;
    } else if (REGISTER(CC) >> 14 & 3) {
        CHECK(REGISTER(CC) == 0x464001 && !nvme.queues[1].completions);
        REGISTER(CSTS) = hardware.time < nvme.shut_down_at ? 5 : 9;
    } else if (!nvme.is_mute) {
        serve(0);
        serve(1);
    }
}

static void ignore_everything(void) {}

static PciFunction plug_in(uint32_t version, unsigned queue_size, unsigned stride_shift) {
    PciFunction function = model_plug_in(act);
    memset(&nvme, 0, sizeof nvme);
    nvme.stride_shift = stride_shift;
    REGISTER(CAP) = 10 << 24 | (queue_size - 1); // five seconds to become ready
    REGISTER(CAP + 4) = 1 << 5 | stride_shift;
    REGISTER(VS) = version;
    return function;
}

TEST(nvme_controllers_of_every_shape_transfer_what_they_should) {
    for (unsigned shape = 0; shape < 4; shape++) {
        PciFunction function = plug_in(shape % 2 ? 0x10000 : 0x20000, shape < 2 ? 2 : 1024, shape * 2);
        nvme.transfer_shift = (unsigned[]){0, 1, 5, 40}[shape];
        nvme.has_cache = shape > 0;
        REQUIRE(model_find_disks(nvme_find_disks, function) == STATUS_OK && hardware.disk_count == 2);
        CHECK_STRING(hardware.disks[1]->model, "NVMe namespace 4: Model");
        CHECK(hardware.disks[0]->sector_size == 512 && hardware.disks[1]->sector_size == 4096);
        CHECK_EQUAL(hardware.disks[1]->sector_count, SECTOR_COUNT);
        model_exercise(hardware.disks[0]);
        model_exercise(hardware.disks[1]);
        CHECK_EQUAL(nvme.flush_count, nvme.has_cache ? 2 : 0);
    }
}

TEST(an_nvme_controller_may_be_slow_to_become_ready_but_not_for_ever) {
    PciFunction function = plug_in(0x10400, 64, 0);
    REGISTER(CC) = 0x460001;
    nvme.ready_at = 4 * SECOND;
    CHECK_EQUAL(model_find_disks(nvme_find_disks, function), STATUS_OK);
    function = plug_in(0x10400, 64, 0);
    hardware.act = ignore_everything;
    CHECK_EQUAL(model_find_disks(nvme_find_disks, function), ETIMEDOUT);
    CHECK(hardware.time > 5 * SECOND && hardware.time < 6 * SECOND);
}

TEST(an_nvme_controller_that_falls_silent_is_stopped_and_started_again) {
    static _Alignas(PAGE) uint8_t buffer[PAGE];
    PciFunction function = plug_in(0x10400, 64, 0);
    REQUIRE(model_find_disks(nvme_find_disks, function) == STATUS_OK);
    BlockDevice *disk = hardware.disks[0];
    nvme.is_write_protected = true;
    CHECK_EQUAL(disk->operations->write(disk, 0, 1, buffer), EROFS);
    nvme.is_mute = true;
    CHECK_EQUAL(disk->operations->read(disk, 0, 1, buffer), ETIMEDOUT);
    CHECK(!hardware.may_transfer && REGISTER(CSTS) == 0);
    CHECK_EQUAL(disk->operations->read(disk, 0, 1, buffer), ENODEV);
    CHECK(hardware.time < 2 * BLOCK_TIME_OUT);
    nvme.is_mute = nvme.is_write_protected = false;
    REQUIRE(model_find_disks(nvme_find_disks, function) == STATUS_OK);
    model_exercise(hardware.disks[0]);
}

TEST(an_nvme_controller_is_given_time_to_shut_down_but_not_for_ever) {
    for (Controller *earlier = controllers; earlier; earlier = earlier->next)
        earlier->is_running = false; // they share the model with this one
    for (unsigned seconds = 3; seconds <= 300; seconds *= 100) {
        REQUIRE(model_find_disks(nvme_find_disks, plug_in(0x10400, 64, 0)) == STATUS_OK);
        nvme.shut_down_at = seconds * SECOND;
        nvme_shut_down();
        CHECK_EQUAL(REGISTER(CSTS), seconds == 3 ? 9 : 5);
        CHECK(hardware.time < 2 * BLOCK_TIME_OUT);
    }
}

TEST(an_nvme_controller_that_has_gone_or_needs_large_pages_is_refused) {
    PciFunction function = plug_in(0x10400, 64, 0);
    REGISTER(CAP + 4) |= 1 << 16;
    CHECK_EQUAL(model_find_disks(nvme_find_disks, function), ENOTSUP);
    memset(hardware.registers, 0xff, sizeof hardware.registers);
    CHECK_EQUAL(model_find_disks(nvme_find_disks, function), ENODEV);
}
