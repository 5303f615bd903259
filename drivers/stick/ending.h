// What follows the program on a stick. Its results are saved. Then they stay on the screen to be read, or the
// machine powers off, or it restarts for a sweep's next run. Results that are not saved keep it on.
#pragma once

#include "drivers/stick/settings.h"
#include "drivers/stick/start.h"

// Call once the results have been started.
void ending_prepare(const StickSettings *settings, LauncherRole role);
// For all that the program writes to descriptors 1 and 2.
void ending_record_output(int descriptor, const void *bytes, size_t size);
// However this run ends, the machine restarts.
void ending_continue_sweep(void);
// Powers off, leaving no results.
_Noreturn void ending_finish_sweep(void);
