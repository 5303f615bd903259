// A stick's image: a GPT with one FAT32 system partition. sfdisk, mkfs.fat and mtools know the formats.
#pragma once

#include "tools/image/contents.h"

// Replaces `path` only once the new image is whole. It has at least `room` bytes free. Returns its size.
size_t disk_create(const char *path, const Contents *contents, size_t room);

// The stick's file system, for mtools.h. NULL if the file or device does not hold a stick.
char *disk_find_volume(const char *path);
// The same, but a failure ends the command.
char *disk_open_volume(const char *path);
