// Steps that the tests against usb_model.h share.
#pragma once

#include "tests/unit/hosted/usb_model.h"
#include "tests/unit/test.h"

enum { USB3_PORT = 0, USB2_PORT = 2, USAGE_A = 4, LEFT_SHIFT = 2, DISK_LIMIT = 8 };

// What find_disks last found.
extern BlockDevice *disks[DISK_LIMIT];
extern size_t disk_count;

ModelDevice *plug(unsigned root_port, ModelDevice *device);
Status find_disks(void);
Status write_and_compare(BlockDevice *disk, const ModelDevice *device, uint64_t sector, size_t count);
// It must be the only one.
void expect_working_disk(const ModelDevice *device);

#define SEND_REPORT(device, ...)                                                       \
    memcpy((device)->reports[(device)->reports_added++ % COUNT_OF((device)->reports)], \
           (uint8_t[8]){__VA_ARGS__}, 8)

const char *typed_text(void);
void expect_working_keyboard(ModelDevice *device);

const char *description(void);
void end_with_warnings(const char *expected);
