// Refusing to start.
#pragma once

#include "kernel/base.h"

// For settings that cannot work. Prints HotSpot's heading and the reason, and exits.
_Noreturn void fatal_at_start(const char *format, ...) PRINTF_LIKE(1);
