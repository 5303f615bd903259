// Stops a program that runs too long. A thread ends it as `exit` would, so that its results are saved. If
// that thread never gets to run, as in a collection that hangs, the watchdog ends it a little later, with a
// panic.
#pragma once

#include "kernel/base.h"

Status time_limit_start(unsigned seconds);
// The program has ended, so leaves time for saving. Returns whether it was ended by the limit. Never blocks.
bool time_limit_allow_saving(void);
// Before waiting for the user, and on every way out. Never blocks.
void time_limit_cancel(void);
