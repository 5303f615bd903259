// Memory mappings, with the arguments of mmap. A mapping is removed whole, by its start. All may block.
#pragma once

#include "kernel/files/open_file.h"

// `file` is NULL for anonymous memory.
Status mapping_create(File *file, size_t size, int protection, int flags, uint64_t offset, void **start);
Status mapping_remove(void *start, size_t size);
// Makes durable what was stored in the mapping around `address`.
Status mapping_synchronize(void *address);
bool mapping_is_anonymous(const void *address);
