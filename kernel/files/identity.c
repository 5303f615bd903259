#include "kernel/files/identity.h"

#include <errno.h>
#include <unistd.h>

Identity identity;

static unsigned granted_access(const struct stat *attributes) {
    mode_t mode = attributes->st_mode;
    if (identity.user == 0)
        return R_OK | W_OK | (S_ISDIR(mode) || (mode & (S_IXUSR | S_IXGRP | S_IXOTH)) ? X_OK : 0);
    if (attributes->st_uid == identity.user)
        return mode >> 6;
    return attributes->st_gid == identity.group ? mode >> 3 : mode;
}

Status identity_check_access(const struct stat *attributes, int wanted) {
    return (wanted & ~granted_access(attributes)) == 0 ? STATUS_OK : EACCES;
}
