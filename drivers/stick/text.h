// Text files as any computer's editor saves them.
#pragma once

#include "kernel/base.h"

// Returns UTF-8 without a byte-order mark, with a NUL after its `*size` bytes. The file may be UTF-8 or
// UTF-16; what is neither is taken for Windows-1252, Notepad's "ANSI". The caller frees it. NULL without
// memory.
char *text_decode(const void *file, size_t *size);
// Cuts the next line off `*rest`, less white space at both ends. NULL after the last. Lines end with CR, LF
// or both.
char *text_next_line(char **rest);
char *text_trim(char *text);
