// What a stick brings home: `ibrik results`, and the same for the commands that read it in place.
//
// A stick is given as its image, its device, the folder where it is mounted, or a copy of its results.
#pragma once

#include "tools/support.h"

// `arguments` follow `results`, and end with a NULL. Returns the exit status.
int results_command(char **arguments);

// Whether the path is a folder or a disk, and so no log.
bool stick_may_be(const char *path);

typedef struct {
    char *folder;  // a temporary one, or the path itself if that needs no change
    bool is_sweep; // then `folder` has `runs`
} StickResults;

StickResults stick_open_results(const char *path);
// The paths from `folder` of the files that hold a GC log.
Words stick_find_logs(const char *folder);
