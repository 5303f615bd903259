// The first 16550 serial port, for output only. It polls and takes no lock, so a panic can use it.
#pragma once

#include "kernel/base.h"

// False if the machine has none.
bool serial_start(void);
void serial_write(const char *text, size_t size);
