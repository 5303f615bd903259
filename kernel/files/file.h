// Files by path and by descriptor: the host's files, /tmp, /dev, pipes and sockets.
//
// Flags and structures are Linux's, from <fcntl.h> and <sys/stat.h>. Relative paths start at the working
// directory. Every function may block, and so is a preemption point.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include "kernel/base.h"

enum { PATH_SIZE = 4096, NAME_SIZE = 256 }; // with the final NUL

Status file_open(const char *path, int flags, mode_t mode, int *descriptor);
Status file_close(int descriptor);
// `*count` is zero at the end of the file.
Status file_read(int descriptor, void *buffer, size_t size, size_t *count);
// Writes all of the buffer, or fails.
Status file_write(int descriptor, const void *buffer, size_t size);
// The caller frees `*contents`, which has a NUL after its `*size` bytes.
Status file_read_whole(const char *path, char **contents, size_t *size);

// Follows symbolic links.
Status file_status(const char *path, struct stat *attributes);
// The absolute path of an existing file, free of symbolic links, "." and "..".
Status file_real_path(const char *path, char real_path[PATH_SIZE]);

// `type` is the S_IFMT part of a mode, or zero if unknown. A result other than STATUS_OK ends the listing.
typedef Status DirectoryVisitor(void *argument, const char *name, mode_t type);
// Visits every entry but "." and "..". The visitor may use files.
Status file_list(const char *path, DirectoryVisitor *visit, void *argument);
