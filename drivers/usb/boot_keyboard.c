// A keyboard in the boot protocol (HID 1.11, section 7.2 and appendix B).
#include <errno.h>
#include <string.h>

#include "drivers/keyboard_layout.h"
#include "drivers/usb/device.h"
#include "kernel/thread.h"

enum { CLASS_HID = 3, SUBCLASS_BOOT = 1, PROTOCOL_KEYBOARD = 1 };
enum {
    SET_REPORT = 9,
    SET_IDLE = 10,
    SET_PROTOCOL = 11,
    OUTPUT_REPORT = 2 << 8,
    BOOT_PROTOCOL = 0,
    ONLY_ON_CHANGE = 0
};

typedef struct {
    uint8_t modifiers, reserved, keys[6];
} BootReport;

typedef struct {
    BootReport last;
    uint8_t shown_locks;
} Keyboard;

// A keyboard that knows no other way may refuse.
static Status ask(UsbFunction *function, uint8_t request, uint16_t value) {
    Status status =
        usb_request(function->device, REQUEST_OF_CLASS | TO_INTERFACE, request, value, function->interface);
    return status == EPIPE ? STATUS_OK : status;
}

static Status start(UsbFunction *function) {
    RETURN_IF_FAILED(ask(function, SET_PROTOCOL, BOOT_PROTOCOL));
    ask(function, SET_IDLE, ONLY_ON_CHANGE); // without it there are needless reports, but no wrong ones
    function->device->slot.xhci->keyboard_count++;
    return STATUS_OK;
}

static void report_difference(const BootReport *with, const BootReport *without, bool is_down) {
    for (unsigned bit = 0; bit < 8; bit++)
        if ((with->modifiers & ~without->modifiers) >> bit & 1)
            keyboard_report(USAGE_FIRST_MODIFIER + bit, is_down);
    for (size_t i = 0; i < sizeof with->keys; i++)
        if (with->keys[i] >= USAGE_FIRST_KEY && !memchr(without->keys, with->keys[i], sizeof without->keys))
            keyboard_report(with->keys[i], is_down);
}

static void change_to(Keyboard *keyboard, BootReport report) {
    report_difference(&keyboard->last, &report, false);
    report_difference(&report, &keyboard->last, true);
    keyboard->last = report;
}

static bool take_report(UsbFunction *function, const uint8_t *bytes, size_t size) {
    Keyboard *keyboard = function->state;
    BootReport report = {0};
    if (size <= offsetof(BootReport, keys) || usb_platform_has_panicked())
        return false;
    memcpy(&report, bytes, MIN(size, sizeof report));
    if (report.keys[0] != 0 && report.keys[0] < USAGE_FIRST_KEY) // too many are down to tell which
        memcpy(report.keys, keyboard->last.keys, sizeof report.keys);
    change_to(keyboard, report);
    return keyboard->shown_locks != keyboard_locks();
}

// The keys matter more than the lights, so a failure is ignored.
static uint64_t serve(UsbFunction *function) {
    Keyboard *keyboard = function->state;
    if (function->device->slot.xhci->host->is_thread_inside && keyboard->shown_locks != keyboard_locks()) {
        keyboard->shown_locks = keyboard_locks();
        UsbSetup setup = {REQUEST_OF_CLASS | TO_INTERFACE, SET_REPORT, OUTPUT_REPORT, function->interface, 1};
        usb_control(function->device, setup, &keyboard->shown_locks, 0, NULL);
    }
    return DEADLINE_NEVER;
}

static void stop(UsbFunction *function) {
    if (!usb_platform_has_panicked())
        change_to(function->state, (BootReport){0});
    function->device->slot.xhci->keyboard_count--;
}

const UsbDriver usb_keyboard_driver = {
    .name = "keyboard",
    .class = CLASS_HID,
    .subclass = SUBCLASS_BOOT,
    .protocol = PROTOCOL_KEYBOARD,
    .pipes = 1 << PIPE_INTERRUPT_IN,
    .state_size = sizeof(Keyboard),
    .start = start,
    .take_report = take_report,
    .serve = serve,
    .stop = stop,
};
