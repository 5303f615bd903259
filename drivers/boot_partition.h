// Finds the partition that the firmware loaded us from, or none. A disk written from the same image has the
// same identifiers, so the disk must also hang where the firmware said. No other controller is touched.
#pragma once

#include "kernel/base.h"

enum { BOOT_DEVICE_PATH_SIZE = 512, BOOT_SERIAL_SIZE = 128 };

// What the loader learnt from the firmware.
typedef struct {
    uint8_t device_path[BOOT_DEVICE_PATH_SIZE]; // of the loaded image's device; zeros if it is longer
    bool has_controller;                        // the last PCI node of that path, from EFI_PCI_IO.GetLocation
    uint16_t segment;
    uint8_t bus, device, function;
    char usb_serial[BOOT_SERIAL_SIZE]; // the string that iSerialNumber names, in ASCII; or empty
} BootOrigin;
