// Makes a virtual machine behave as a process: relays its standard streams, signals and exit status.
#pragma once

#include "tools/qemu.h"

// Call before qemu_start, so that no signal is missed.
void relay_hold_signals(void);
// Returns the status for the command, once QEMU has gone. The kernel has `boot_seconds` to start, unless that
// is zero.
int relay_until_exit(const Machine *started, unsigned boot_seconds);
