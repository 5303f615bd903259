// Reads a text file of any size line by line, in constant memory. It may be compressed with gzip.
#pragma once

#include "tools/support.h"

typedef struct {
    char *text; // without its line end or trailing blanks; valid during the visit only
    size_t length;
    uint64_t number; // from 1
    bool is_ended;   // false for a last line that may have been cut short
} Line;

// `path` is "-" for standard input. Returns NULL, or the reason why the file could not be read to its end.
char *lines_visit(const char *path, void (*visit)(void *context, const Line *line), void *context);
