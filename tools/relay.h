// Makes a virtual machine behave as a process: relays its standard streams, signals and exit status.
#pragma once

#include "tools/qemu.h"

// Call before qemu_start, so that no signal is missed.
void relay_hold_signals(void);
// Returns the status for the command, once QEMU has gone. A machine under a debugger gets no time limits.
int relay_until_exit(const Machine *started, bool is_debugged);
