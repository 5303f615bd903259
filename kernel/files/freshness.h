// Decides how long what was learnt from a file system may be believed.
//
// The program's own changes show at once. The host's show within a second, and as soon as the program has
// read its standard input, by which the host may have announced them. Nothing here blocks.
#pragma once

#include "kernel/files/mount.h"

// Taken before the question is put to the driver, so that a change which races with it spoils the answer.
typedef struct {
    uint64_t expiry, inputs, changes, removals;
} Stamp;

typedef enum {
    SPOILED_BY_HOST,     // its keeper follows the program's changes
    SPOILED_BY_REMOVALS, // that a path names a directory or a certain link
    SPOILED_BY_CHANGES,  // all other facts on a writable mount
} Spoilage;

Stamp freshness_stamp(void);
// False for a zeroed stamp.
bool freshness_holds(const Stamp *stamp, Spoilage spoilage);

// These are called after the event.
void freshness_note_input(void);
void freshness_note_change(const Mount *mount);
// A directory or symbolic link lost its name.
void freshness_note_removal(void);
