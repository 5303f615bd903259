// Scan code set 1, which a PS/2 controller that translates gives for every keyboard. The usages are those of
// Microsoft's "USB HID to PS/2 Scan Code Translation Table".
#pragma once

#include "kernel/base.h"

// Ready when zeroed.
typedef struct {
    bool is_extended;
    uint8_t bytes_to_skip;
} ScanCodeDecoder;

// Calls keyboard_report when the byte completes a press or a release.
void ps2_decode(ScanCodeDecoder *decoder, uint8_t byte);
