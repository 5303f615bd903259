// USB, through xHCI controllers: hubs, keyboards (drivers/keyboard.h) and disks (drivers/block.h).
// docs/drivers.md gives the design.
//
// Nothing is touched before the first of these calls. A device that fails is named on the console.
#pragma once

#include "drivers/block.h"

// Gives each controller a thread, which follows what is plugged in and out, reads keyboards, and otherwise
// sleeps. Does not wait for any device. It may be called again.
void usb_start(void);
// Starts USB, and waits at most `duration` until what is plugged in now has been enumerated.
void usb_settle(uint64_t duration);
// Does the same, and prints a line for each controller and device.
void usb_describe(int descriptor);

// Needs no usb_start.
BlockFinder usb_find_disks;
