// A stick that holds a whole experiment, of which each boot does one run.
//
// A run is marked on the stick as begun before it starts. So whatever becomes of it, the next boot goes on.
#pragma once

#include "kernel/system.h"

// `text` is that of STICK_RUNS, which this cuts up. Marks the first run that has not been begun, and puts
// its options before the launch's arguments. After a failure, nothing may run.
Status sweep_begin_run(char *text, Launch *launch, bool *is_any_left);
// Takes the mark back, for a run that could not start.
Status sweep_forget_run(void);
