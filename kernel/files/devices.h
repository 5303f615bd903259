// The files of /dev, and the standard streams.
#pragma once

#include "kernel/files/open_file.h"

// Makes the entries of /dev in a file system of memory.h.
void devices_populate(FileSystem *file_system);
Status devices_open(const struct stat *attributes, int flags, File **file);
bool devices_is_terminal(const File *file);
