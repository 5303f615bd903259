// Writes a new file that may be larger than free memory, from start to end, and from a stopped world too.
// Nothing is gathered or cached. On a stick, the bytes go straight to the medium.
#pragma once

#include "kernel/files/file.h"

typedef struct {
    struct File *file;
    const char *path;
    uint64_t size;
    Status status; // the first failure
} BulkFile;

// The file must not exist. These two may block, and one thread calls both. `path` lasts until the second.
Status bulk_create(BulkFile *bulk, const char *path, mode_t mode);
// Returns the first failure, and then leaves no file.
Status bulk_close(BulkFile *bulk);
// Neither blocks nor is a preemption point. Does nothing after a failure.
void bulk_write(BulkFile *bulk, const void *bytes, size_t size);
