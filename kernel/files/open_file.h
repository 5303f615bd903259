// An open file of any kind: what a descriptor refers to. Each kind has a File as its record's first member.
#pragma once

#include "kernel/files/driver.h"

typedef struct File File;

// In place of an offset: at the file's position, which advances.
#define AT_POSITION ((int64_t)-1)

typedef struct {
    void *buffer;
    size_t size;
    int64_t offset;
    size_t count; // how much was transferred; starts at zero
} Transfer;

// A kind leaves out what it cannot do.
typedef struct {
    mode_t type;
    Status (*read)(File *, Transfer *);
    Status (*write)(File *, Transfer *);
    Status (*seek)(File *, int64_t distance, int origin, int64_t *position); // without it, no offsets either
    Status (*available)(File *, size_t *count);
    Status (*get_attributes)(File *, struct stat *attributes);
    Status (*change_attributes)(File *, const AttributeChange *change);
    Status (*synchronize)(File *);
    // The POLL* events that hold. Called with the stream lock. Without it, the file is always ready.
    unsigned (*poll)(File *);
    // Called when the last reference goes. Frees the record.
    Status (*close)(File *);
} FileOperations;

struct File {
    const FileOperations *operations;
    _Atomic unsigned references;
    _Atomic int flags;        // the access mode, O_APPEND, O_NONBLOCK and O_DSYNC
    struct Watcher *watchers; // guarded by the stream lock
};

// A zeroed record of `size` bytes with one reference, or NULL.
void *open_file_create(size_t size, const FileOperations *operations, int flags);
// The `close` of a kind that owns nothing but its record.
Status open_file_free(File *file);
File *open_file_retain(File *file);
// May block. Not with the stream lock.
Status open_file_release(File *file);

static inline bool open_file_is_readable(const File *file) {
    return (file->flags & O_ACCMODE) != O_WRONLY;
}

static inline bool open_file_is_writable(const File *file) {
    return (file->flags & O_ACCMODE) != O_RDONLY;
}

Status open_file_read(File *file, Transfer *transfer);
Status open_file_write(File *file, Transfer *transfer);
Status open_file_get_attributes(File *file, struct stat *attributes);
