// FAT32 with long names (Microsoft's FAT specification 1.03), for saving results.
//
// Contents are written at once, to clusters that nothing on the disk refers to. Names change only in memory,
// until fat_commit. If the power is cut, each file is whole, as of the last commit or of this one. At worst
// some clusters are left in use by no file, which fsck.fat or chkdsk returns. That takes a disk that writes a
// sector wholly or not at all, and honours flushes.
//
// Any thread may call, and nothing blocks. Once the disk has failed or the volume has turned out to be
// damaged (EUCLEAN), every call fails in that way, and writes nothing. Names are UTF-8, and their case is
// ignored.
#pragma once

#include <time.h>

#include "drivers/disks/partition.h"

#define FAT_FILE_SIZE_LIMIT UINT32_MAX

typedef struct FatVolume FatVolume;
typedef struct FatDirectory FatDirectory; // lasts until it is removed, or the volume is unmounted

// A chain of clusters. Empty when zeroed.
typedef struct {
    uint32_t first, size;
    uint32_t last;                 // zero for one from fat_open, which cannot grow
    uint64_t last_allocated_in;    // which commit
    uint32_t cursor_index, cursor; // the cluster that was read last
} FatContents;

Status fat_mount(const Partition *partition, FatVolume **mounted);
// Forgets what was not committed.
void fat_unmount(FatVolume *volume);
Status fat_commit(FatVolume *volume);
// Looks at the disk. Fails if it has gone, and with ESTALE if another computer has written to it.
Status fat_check_presence(FatVolume *volume);
// What ended the volume's use, if anything has.
Status fat_failure(const FatVolume *volume);

// Fails with ENOSPC unless `contents` can grow by `size`. What is freed counts once that is committed.
Status fat_check_room(FatVolume *volume, const FatContents *contents, uint64_t size);
// All or nothing. Contents that already have a name must then be published again before the next commit.
Status fat_append(FatVolume *volume, FatContents *contents, const void *bytes, size_t size);
Status fat_read(FatVolume *volume, FatContents *contents, uint32_t offset, void *bytes, size_t size);
// Frees contents that were never published.
void fat_discard(FatVolume *volume, FatContents *contents);

Status fat_open_root(FatVolume *volume, FatDirectory **root);
// Makes the directory if it is missing and `may_create`.
Status fat_open_directory(FatDirectory *parent, const char *name, bool may_create, time_t time,
                          FatDirectory **opened);
// EISDIR for a directory.
Status fat_open(FatDirectory *directory, const char *name, FatContents *contents);
// Creates the file, or replaces its contents. EINVAL for a name that FAT cannot hold; see drivers/fat/name.h.
Status fat_publish(FatDirectory *directory, const char *name, const FatContents *contents, time_t modified);
// Of a file, or of a directory that is empty.
Status fat_remove(FatDirectory *directory, const char *name);
// The visitor may not use the volume.
Status fat_list(FatDirectory *directory, void (*visit)(const char *name, void *argument), void *argument);
