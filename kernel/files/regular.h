// Open regular files.
#pragma once

#include "kernel/files/inode.h"
#include "kernel/files/path.h"

typedef struct {
    File file;
    Inode *inode;
    FileHandle handle;
    int64_t position; // guarded by the inode's lock
    char path[];      // by which it was opened
} RegularFile;

// Creates the file, with `mode`, if the location does not exist.
Status regular_open(const Location *location, int flags, mode_t mode, File **file);

static inline RegularFile *regular_from(File *file) {
    return file->operations->type == S_IFREG ? (RegularFile *)file : NULL;
}
