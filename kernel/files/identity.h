// The process and the user that the program runs as, and what a file's mode allows that user.
#pragma once

#include "kernel/files/file.h"

typedef struct {
    uid_t user;
    gid_t group;
    mode_t creation_modes; // what the umask leaves
} Identity;

enum { PROCESS_ID = 1 };

// Set by files_start.
extern Identity identity;

// `wanted` combines R_OK, W_OK and X_OK. Fails with EACCES.
Status identity_check_access(const struct stat *attributes, int wanted);
