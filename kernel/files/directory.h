// Open directories, and snapshots of their entries. An open directory is known by its path, so it does not
// follow a rename.
#pragma once

#include "kernel/files/open_file.h"
#include "kernel/files/path.h"

Status directory_open(const Location *location, File **file);
Status directory_path(int descriptor, char path[PATH_SIZE]);

// Without "." and "..".
typedef struct {
    char *entries; // each a byte for the type, then a name with its NUL
    size_t size, capacity, position;
} Listing;

Status directory_list(Path path, Listing *listing);
// False after the last entry. `*name` lasts as long as the listing.
bool directory_next_entry(Listing *listing, const char **name, mode_t *type);
void directory_free_listing(Listing *listing);
