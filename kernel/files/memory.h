// A file system that lives in physical memory, for /tmp, /dev and a stick's files. Its files may have holes.
// Nothing in it blocks, but for its keeper (kernel/files/memory_keeper.h).
#pragma once

#include "kernel/files/driver.h"

// For start-up: panics if memory has run out.
FileSystem *memory_create_file_system(mode_t root_mode);
Status memory_make_device(FileSystem *file_system, const char *path, dev_t number);
