// The US layout: what each usage of the keyboard page means (HID Usage Tables 1.12, chapter 10).
#pragma once

#include "drivers/keyboard.h"

enum {
    USAGE_FIRST_KEY = 0x04, // those below report errors
    USAGE_CAPS_LOCK = 0x39,
    USAGE_NUM_LOCK = 0x53,
    USAGE_FIRST_MODIFIER = 0xe0, // Control, Shift, Alt and the logo key on the left, then on the right
    USAGE_COUNT = 256,
};

// In the order of a USB keyboard's lights.
enum { LOCK_NUM = 1, LOCK_CAPS = 2 };

// The `key` of a KeyEvent, or 0 if the usage has none.
uint16_t keyboard_layout_key(uint8_t usage, bool is_shifted, unsigned locks);
