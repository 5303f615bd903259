// The standard streams, signals and exit status of the `ibrik` command that started this machine, carried as
// the frames of launcher_protocol.h.
#pragma once

#include "kernel/base.h"

// Opens descriptors 0, 1 and 2; bit N of `terminals` tells whether N is a terminal. The console is started.
Status launcher_channel_start(unsigned terminals);
// Does not block, and returns once the command has all the output and the status.
void launcher_channel_send_exit(int status);
