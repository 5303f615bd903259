// The boot ROM of the virtual machine: the installed OVMF, unmodified.
#pragma once

#include "kernel/base.h"

// Returns the descriptor of a file in memory, for QEMU's -bios.
int firmware_create_rom(bool is_emulated);
