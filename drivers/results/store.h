// Saves a boot's files and output to a numbered folder, on whatever partition its user finds. All of
// drivers/results.h but the devices. The calls may block, unless they say otherwise.
#pragma once

#include "drivers/results/mirror.h"
#include "kernel/lock.h"

typedef struct ResultsStore ResultsStore;
struct ResultsStore {
    // Set by the user.
    // Passes `buffer` on to the partition. On failure, `*reason` completes "The boot medium ...".
    Status (*find_partition)(ResultsStore *, char *buffer, Partition *found, const char **reason);
    void (*report)(ResultsStore *, const char *line);
    const char *parent;
    const char *files_folder;
    uint32_t part_size;

    MemoryKeeper keeper;
    SpinLock append_lock;
    Mutex mutex; // guards the rest, but for what the two file systems hold
    Mirror output, files;
    MirrorTarget target;
    char *partition_buffer;
    unsigned folder_number;
    const char *reason; // of the last failure to find the partition
    Status reported_failure;
    bool is_quiet;
};

// Becomes the keeper of `files`, a file system in memory.
Status store_start(ResultsStore *store, FileSystem *files);
// Never blocks.
Status store_append(ResultsStore *store, const char *name, const void *bytes, size_t size);
// Reports each failure, even one that it has reported before.
Status store_save(ResultsStore *store);
// For when no other thread runs. Never blocks, reports nothing, and fails with EBUSY if a save was under way.
Status store_save_alone(ResultsStore *store);
void store_show_unsaved(ResultsStore *store, CharacterDevice *screen);

Status store_read_file(ResultsStore *store, const char *path, char **contents, size_t *size);
Status store_write_file(ResultsStore *store, const char *path, const void *contents, size_t size);
