// The files that the loader read from the stick, as the program sees them. For start-up.
#pragma once

#include "kernel/files/driver.h"
#include "kernel/x86_64/port.h"

// NULL if the stick lacks it. Needs nothing to have started.
const BootFile *stick_find_file(const char *stick_path);

// The root: all but the working directory, read-only, and served from where the loader put it.
FileSystem *stick_files_create(void);
// Makes the root show `contents`, which last, in place of a file's own.
void stick_files_replace(const char *path, const char *contents, size_t size);
// Moves the working directory's files into `destination`, and gives their frames to the allocator.
Status stick_files_move_program(FileSystem *destination);
