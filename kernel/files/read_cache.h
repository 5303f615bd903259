// What has been read ahead of an open remote file, for inode.c. All of this needs the inode's lock.
#pragma once

#include "kernel/files/inode.h"

// A read of this much or more gains nothing from the cache.
#define READ_CACHE_BLOCK_SIZE (64 * KIB)

// `transfer` is smaller than a block, and lies within the file.
Status read_cache_read(Inode *inode, FileHandle handle, Transfer *transfer, uint64_t file_size);
void read_cache_note_write(Inode *inode, const Transfer *written);
void read_cache_drop(Inode *inode);
