// Brings a folder on the medium up to date with a file system in memory, which may go on changing meanwhile.
//
// A file that has only grown is extended. Any other change writes a new copy, which takes the old one's place
// at the commit. So does a rename: a power cut then leaves the old name, the new one or both, and never two
// names for one chain of clusters. What cannot be saved keeps nothing else from it.
// Its user locks it. Nothing here blocks.
#pragma once

#include "drivers/results/saved_file.h"

typedef struct {
    FatVolume *volume;    // these two are NULL while there is no medium
    FatDirectory *folder; // of this boot
    uint32_t part_size;
    char *buffer; // of BLOCK_TRANSFER_LIMIT bytes
} MirrorTarget;

// A file or folder.
typedef struct MirrorItem MirrorItem;
struct MirrorItem {
    MirrorItem *parent, *next, *children; // the latest first
    MemoryMoment named_at;
    MemoryNode *node; // held only while its folder is copied
    bool is_gone;

    char *saved_name; // NULL until it is on the medium
    FatDirectory *directory;
    SavedFile *file;
    MemoryMoment saved_at;

    Status failure;          // of the last attempt; ENOTSUP for a symbolic link
    Status reported_failure; // these two belong to the mirror's user
    bool is_name_reported;
    char name[];
};

typedef struct {
    FileSystem *source;
    MemoryMoment since; // what has not changed after this is left out
    const char *name;   // of the folder within the target's, or "" for that itself
    MirrorItem *root;
} Mirror;

// Writes what is new or has changed, and returns the first failure. The caller commits.
Status mirror_copy(Mirror *mirror, const MirrorTarget *target);
// Removes what mirror_copy found gone. The caller commits before, and after.
void mirror_prune(Mirror *mirror);
// Forgets what was saved, before the volume is unmounted.
void mirror_forget(Mirror *mirror);

// `path` is relative to the source's root.
typedef void MirrorVisitor(MirrorItem *item, const char *path, void *argument);
void mirror_visit(Mirror *mirror, MirrorVisitor *visit, void *argument);
