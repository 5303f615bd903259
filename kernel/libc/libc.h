// The C library that shared libraries are bound to: plain functions with glibc's names, layouts and errno
// values.
#pragma once

#include "kernel/system.h"

// Start-up calls this once, after files_start. `launch` must stay valid.
void libc_start(const Launch *launch);
// As atexit. The function may block, and write to files. False when memory has run out.
bool libc_on_exit(void (*function)(void *unused));
// For system_exit, before files_flush: writes out what libraries have left in stdio's buffers.
void libc_flush(void);
// The function or variable that glibc, libm, libstdc++ or zlib calls `name`, or NULL if we lack it.
void *libc_symbol(const char *name);
