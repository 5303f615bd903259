#include "tests/unit/hosted/usb_steps.h"

#include <string.h>

#include "drivers/keyboard.h"

BlockDevice *disks[DISK_LIMIT];
size_t disk_count;

static void note_disk(BlockDevice *disk, void *unused UNUSED) {
    CHECK(!usb_model.host.is_entered);
    disks[disk_count++] = disk;
}

Status find_disks(void) {
    disk_count = 0;
    return usb_host_find_disks(&usb_model.host, note_disk, NULL);
}

ModelDevice *plug(unsigned root_port, ModelDevice *device) {
    return model_plug(&usb_model.ports[root_port], device);
}

Status write_and_compare(BlockDevice *disk, const ModelDevice *device, uint64_t sector, size_t count) {
    static unsigned seed;
    size_t size = 512 * count;
    uint32_t *written = model_allocate_high(size), *read = model_allocate_high(size);
    for (size_t i = 0; i < size / 4; i++)
        written[i] = seed += 0x9e3779b9;
    Status status = disk->operations->write(disk, sector, count, written);
    if (status == STATUS_OK)
        status = disk->operations->read(disk, sector, count, read);
    if (status == STATUS_OK) {
        CHECK(memcmp(written, device->disk.contents + 512 * sector % MODEL_DISK_SIZE, size) == 0);
        CHECK(memcmp(written, read, size) == 0);
    }
    usb_platform_free(written, size);
    usb_platform_free(read, size);
    return status;
}

void expect_working_disk(const ModelDevice *device) {
    CHECK_EQUAL(find_disks(), STATUS_OK);
    REQUIRE(disk_count == 1);
    CHECK_EQUAL(write_and_compare(disks[0], device, 3, 300), STATUS_OK);
}

const char *typed_text(void) {
    static char text[32];
    size_t length = 0;
    model_run_thread(100 * MILLISECOND);
    for (KeyEvent event; length + 1 < sizeof text && keyboard_read(&event, 0);)
        if (!event.is_repeat)
            text[length++] = event.key;
    text[length] = '\0';
    return text;
}

void expect_working_keyboard(ModelDevice *device) {
    model_run_thread(3 * SECOND);
    SEND_REPORT(device, 0, 0, USAGE_A);
    SEND_REPORT(device, 0);
    CHECK_STRING(typed_text(), "a");
}

const char *description(void) {
    static char text[2048];
    usb_host_describe(&usb_model.host, text, sizeof text);
    return text;
}

void end_with_warnings(const char *expected) {
    CHECK_STRING(usb_model.warnings, expected);
    model_end();
}
