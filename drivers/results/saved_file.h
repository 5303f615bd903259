// A file's copy on the medium. FAT's files end before 4 GiB, so a longer one is kept in parts.
// Its user locks it. Nothing here blocks.
#pragma once

#include "drivers/fat/fat.h"
#include "kernel/files/memory_keeper.h"

typedef struct {
    FatVolume *volume;
    uint32_t part_size;
    uint64_t size;
    FatContents *parts;
    size_t part_count;      // at least one
    size_t published_count; // of the parts that have a name
    struct Offload *offload;
} SavedFile;

// NULL when out of memory.
SavedFile *saved_file_create(FatVolume *volume, uint32_t part_size);
// Frees the record, and the parts that have no name. `file` may be NULL.
void saved_file_free(SavedFile *file);

Status saved_file_check_room(const SavedFile *file, uint64_t size);
Status saved_file_append(SavedFile *file, const void *bytes, size_t size);
// The first part gets `name`, and the others NAME.part2 and so on. `replaced` is NULL, or what has that name
// now.
Status saved_file_publish(SavedFile *file, FatDirectory *directory, const char *name, time_t modified,
                          const SavedFile *replaced);
Status saved_file_remove(SavedFile *file, FatDirectory *directory, const char *name);

// An offload shows a saved file to any thread. Once that is freed, reading fails with EIO.

// It takes writes at the file's end, until it is sealed. NULL when out of memory.
MemoryOffload *saved_file_open_offload(SavedFile *file);
void saved_file_seal_offload(MemoryOffload *offload);
// NULL if it was freed.
SavedFile *saved_file_behind(MemoryOffload *offload);
// From now on the offload shows `copy`.
void saved_file_move_offload(MemoryOffload *offload, SavedFile *copy);
