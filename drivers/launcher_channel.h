// The standard streams, signals and exit status of the `ibrik` command that started this machine, carried as
// the frames of launcher_protocol.h.
#pragma once

#include "kernel/base.h"

// Bit N of `terminals` tells whether descriptor N is a terminal. The virtio console has been started.
Status launcher_channel_start(unsigned terminals);
// Opens descriptors 0, 1 and 2. Unless it is NULL, `copy` gets all that is written to them, on the writer's
// thread.
void launcher_channel_open_streams(void (*copy)(int descriptor, const void *bytes, size_t size));
// Writes to the command's own descriptor 1 or 2, without a copy.
void launcher_channel_write(int descriptor, const void *bytes, size_t size);
// Tells the command that it may stop the machine from now on, and exit with `status`.
void launcher_channel_send_waiting(int status);
// Tells the command that the next reset is no failure. Does not block, and returns once it has all the
// output.
void launcher_channel_send_restart(void);
// Does not block, and returns once the command has all the output and the status.
void launcher_channel_send_exit(int status);
