// Filling a new FAT32 volume, in one pass and with every file in one piece.
//
// mtools is not used for this. Its time grows with the square of a folder's files, and for a name that
// fits 8.3 it writes no long name, which respells letters beyond ASCII.
#pragma once

#include "tools/image/contents.h"

// The volume starts at `offset` in the file, and is as mkfs.fat left it.
void volume_fill(int image, size_t offset, const Contents *contents);
