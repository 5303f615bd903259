// Which files FAT can hold, such that firmware, Windows, macOS and Linux all read them alike.
#pragma once

#include "tools/support.h"

// Why the file cannot be there, or NULL. Of the path's names, only the last is examined.
const char *fat_objection(const char *path, size_t size);
// The same text for all paths that FAT takes for one. The caller frees it.
char *fat_fold_case(const char *path);
