// The keyboard of an 8042 controller, which most laptops have. Its keys go to drivers/keyboard.h.
#pragma once

#include "kernel/base.h"

// Called once; blocks for some milliseconds. ENODEV if the machine has no controller.
Status ps2_start(void);
// What ps2_start found, in a few words.
const char *ps2_description(void);
