// The table of descriptors. Each holds a reference to an open file, and so does each call in progress.
#pragma once

#include "kernel/files/open_file.h"

enum { DESCRIPTOR_LIMIT = 65536 };

// Gives the caller's reference to the first free descriptor from `lowest` on, or releases it on failure.
Status descriptor_install(File *file, int lowest, int *descriptor);
Status descriptor_install_pair(File *pair[2], int descriptors[2]);
// Like dup2: `descriptor` gets a reference of its own, and gives up the one that it had.
Status descriptor_replace(int descriptor, File *file);
// A new reference, or NULL if the descriptor is not open.
File *descriptor_file(int descriptor);
unsigned descriptor_count(void); // that are open

void descriptor_release_held(File **file);
// Declares `name` as descriptor_file(descriptor), released when the scope ends.
#define HOLD_FILE(name, descriptor) \
    __attribute__((cleanup(descriptor_release_held))) File *name = descriptor_file(descriptor)
