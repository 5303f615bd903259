// Apart from keyboard.c, which knows no device.
#include <errno.h>

#include "drivers/keyboard.h"
#include "drivers/ps2.h"
#include "drivers/usb/usb.h"
#include "kernel/lock.h"
#include "kernel/system.h"

// A device that is slower than this is left to finish beside the program.
#define SETTLING_TIME_OUT (10 * SECOND)

void keyboard_start(void) {
    static Mutex mutex;
    static bool has_started;
    MUTEX_GUARD(&mutex);
    if (has_started)
        return;
    has_started = true;
    usb_start();
    Status status = ps2_start();
    if (status != STATUS_OK && status != ENODEV)
        system_print(2, "ibrik: PS/2 keyboard: %s\n", ps2_description());
}

void keyboard_settle(void) {
    keyboard_start();
    usb_settle(SETTLING_TIME_OUT);
}

void keyboard_describe(int descriptor) {
    system_print(descriptor, "PS/2: %s\n", ps2_description());
}
