// USB, through every xHCI controller: hubs, keyboards (drivers/keyboard.h) and disks (drivers/block.h).
//
// Nothing is touched before the first of these calls. From then on a thread follows what is plugged in and
// out, and sleeps while nothing is. A device that fails is named on standard error and left out.
#pragma once

#include "kernel/base.h"

// Returns at once. It may be called again, from any thread.
void usb_start(void);
// Starts USB if need be, and blocks until what is plugged in now has been set up or given up on. Every disk
// is then registered as a block device. Each step has a time-out, so this ends.
void usb_settle(void);
// Settles, and prints a line for each controller and each device.
void usb_describe(int descriptor);
