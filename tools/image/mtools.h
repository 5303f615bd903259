// Reading a FAT volume, through mtools. A volume is named as its option -i wants.
#pragma once

#include "tools/support.h"

// By its descriptor, since mtools gives "@@" in a name a meaning.
char *mtools_name_volume(int descriptor, size_t offset);

bool mtools_has(const char *volume, const char *stick_path);
// The paths from `stick_path` of all that lies below that folder. Those of folders end with a slash.
Words mtools_list(const char *volume, const char *stick_path);
// Copies a folder of the stick to a new folder of the host.
void mtools_copy_out(const char *volume, const char *stick_path, const char *folder);
