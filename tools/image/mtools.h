// Files on a FAT volume, through mtools. A volume is named as its option -i wants.
#pragma once

#include "tools/image/contents.h"

// By its descriptor, since mtools gives "@@" in a name a meaning.
char *mtools_name_volume(int descriptor, size_t offset);

void mtools_copy_in(const char *volume, const Contents *contents);
// Ends the command unless every item is there under its own name.
void mtools_check_names(const char *volume, const Contents *contents);
// Text in which each run of the file's clusters is written <FIRST-LAST> or <ONLY>.
char *mtools_show_clusters(const char *volume, const char *stick_path);
bool mtools_has(const char *volume, const char *stick_path);
// The paths from `stick_path` of all that lies below that folder. Those of folders end with a slash.
Words mtools_list(const char *volume, const char *stick_path);
// Copies a folder of the stick to a new folder of the host.
void mtools_copy_out(const char *volume, const char *stick_path, const char *folder);
