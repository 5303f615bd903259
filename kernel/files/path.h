// Turns a path into the mount and the name that it stands for, following symbolic links across mounts.
#pragma once

#include "kernel/files/mount.h"

// A path as the *at functions take it.
typedef struct {
    int directory; // a descriptor, or AT_FDCWD
    const char *name;
} Path;

static inline Path path_from(const char *name) {
    return (Path){AT_FDCWD, name};
}

typedef struct {
    Mount *mount;
    bool exists;            // if not, its directory does
    bool must_be_directory; // the path ended in a slash
    struct stat attributes; // if it exists
    char path[PATH_SIZE];   // absolute, and free of symbolic links but for its last name
} Location;

typedef enum { KEEP_LAST_LINK, FOLLOW_LAST_LINK } LastLink;

// Succeeds if all but the last name exist.
Status path_locate(Path path, LastLink last_link, Location *location);
Status path_locate_existing(Path path, LastLink last_link, Location *location);

static inline const char *path_in_mount(const Location *location) {
    return mount_inner_path(location->mount, location->path);
}

const char *path_working_directory(void);
void path_set_working_directory(const char *path);
