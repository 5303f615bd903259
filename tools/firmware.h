// The boot ROM of the virtual machine: the installed OVMF, unmodified.
#pragma once

#include "kernel/base.h"

// Returns the descriptor of a file in memory, for QEMU's -bios.
int firmware_create_rom(bool is_emulated);
// The same as writable flash memory. Without that, OVMF keeps its variables in a file on the first disk it
// finds.
int firmware_create_flash(void);
