// The console's output on the serial port. Until it is started, it takes only last words.
#pragma once

#include "kernel/base.h"

typedef enum { WHEN_FULL_SKIP, WHEN_FULL_WAIT } WhenFull;

Status serial_console_start(void);
// Blocks only if asked to wait.
void serial_console_write(const char *text, size_t size, WhenFull when_full);
// Sends what is queued. From now on serial_console_write sends before it returns. Once the other cores are
// frozen, neither takes a lock.
void serial_console_seize(void);
