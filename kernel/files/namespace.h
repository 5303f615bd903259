// The operations on paths, with the meaning and the errors of Linux's calls. All may block.
#pragma once

#include "kernel/files/path.h"

Status namespace_open(Path path, int flags, mode_t mode, int *descriptor);
Status namespace_get_attributes(Path path, LastLink last_link, struct stat *attributes);
Status namespace_change_attributes(Path path, LastLink last_link, const AttributeChange *change);
Status namespace_check_access(Path path, int wanted);
Status namespace_get_usage(Path path, struct statvfs *usage);
Status namespace_read_link(Path path, char target[PATH_SIZE]);
Status namespace_make_directory(Path path, mode_t mode);
Status namespace_make_symbolic_link(Path path, const char *target);
Status namespace_link(Path existing_path, Path new_path);
Status namespace_rename(Path old_path, Path new_path);
Status namespace_remove(Path path, bool is_directory);
