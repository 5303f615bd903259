// Remembers what paths name, or that they name nothing, for as long as freshness.h allows.
// Paths are absolute and free of symbolic links but for their last name.
#pragma once

#include "kernel/files/mount.h"

// With `is_passing`, the path is on the way to another, and only the type in `attributes` need be current.
Status name_cache_get_attributes(Mount *mount, const char *path, bool is_passing, struct stat *attributes);
Status name_cache_read_link(Mount *mount, const char *path, char target[PATH_SIZE]);
