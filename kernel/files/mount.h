// The table of mounts: which file system shows each path. It is fixed once files_start has returned.
#pragma once

#include "kernel/files/open_file.h"

typedef struct Mount {
    struct Mount *next; // mounted earlier
    const char *path;
    size_t path_length; // zero for the root
    const char *type;   // as /proc/mounts would name it
    FileSystem *file_system;
    dev_t device;
    bool is_writable;
    bool has_devices;
    // If not NULL, the entries that this mount has at `path` show through, beside our own.
    struct Mount *below;
} Mount;

// Calls a driver's operation.
#define MOUNT_CALL(mount, operation, ...) \
    ((mount)->file_system->operations->operation((mount)->file_system, __VA_ARGS__))

Mount *mount_add(const char *path, FileSystem *file_system, const char *type, bool is_writable);
Mount *mount_latest(void);
// The innermost mount around `path`, which is absolute and free of symbolic links.
Mount *mount_around(const char *path);
// The same path as the mount's driver wants it.
const char *mount_inner_path(const Mount *mount, const char *path);

// These repeat the driver's operation until all is transferred or the file ends. They never block.
Status mount_read(Mount *mount, FileHandle handle, Transfer *transfer);
Status mount_write(Mount *mount, FileHandle handle, Transfer *transfer);
