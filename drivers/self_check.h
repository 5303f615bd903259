// Describes the machine, for bug reports: firmware, processors, memory, timers, counters and devices.
#pragma once

#include "kernel/base.h"

// Writes to descriptor 1, so that the report is shown and saved like a program's output. Call it once the
// devices have started, in place of the program.
void self_check_print(void);
