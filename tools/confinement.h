// Keeps the files of the host's /proc, /sys and /dev from QEMU, which shares the whole of / with its guest.
#pragma once

#include "tools/support.h"

// Binds the calling process and what it executes. Does nothing where Linux lacks version 2 of Landlock.
void confine_to_ordinary_files(const Words *writable_directories);
