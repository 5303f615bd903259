// Gets letters beyond ASCII past mtools. For a name that fits 8.3 it writes no long name, and such letters
// are then respelt, or left in a code page that firmware does not share. It cannot respell characters for
// private use, so those stand in for the letters while it copies, and the long names are put right
// afterwards.
#pragma once

#include "tools/image/contents.h"

// Renames the links of `contents`.
void stand_ins_apply(const Contents *contents);
// Once those have been copied to the FAT32 volume that starts at `offset` in the file.
void stand_ins_undo(const Contents *contents, int image, size_t offset);
