// Apart from keyboard.c, which knows no device.
#include <errno.h>
#include <stdatomic.h>

#include "drivers/keyboard.h"
#include "drivers/ps2.h"
#include "drivers/usb/usb.h"
#include "kernel/system.h"

void keyboard_start(void) {
    static atomic_bool has_started;
    if (atomic_exchange(&has_started, true))
        return;
    usb_start();
    Status status = ps2_start();
    if (status != STATUS_OK && status != ENODEV)
        system_print(2, "ibrik: PS/2 keyboard: %s\n", ps2_description());
}

void keyboard_describe(int descriptor) {
    system_print(descriptor, "PS/2: %s\n", ps2_description());
}
