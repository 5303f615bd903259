// What every part of the command needs. It is short-lived, so a failure ends it, and little is freed.
#pragma once

#include <stdarg.h>

#include "kernel/base.h"

// Prints one line on standard error and exits with status 1.
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
// The same if `result` is negative, with errno's text after `step`. Otherwise returns `result`.
int require(long result, const char *step);

void *allocate_zeroed(size_t size);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_format_list(const char *format, va_list arguments);

// Always ends with a NULL, once it has an item.
typedef struct {
    char **items;
    size_t count;
} Words;

void words_add(Words *words, const char *format, ...) PRINTF_LIKE(2);
void words_destroy(Words *words);
#define WORDS_ADD_OPTION(words, name, ...) (words_add(words, name), words_add(words, __VA_ARGS__))

// The caller frees `*contents`, which has a NUL after its `*size` bytes.
Status read_whole_file(const char *path, char **contents, size_t *size);
bool path_is_folder(const char *path);
Status write_fully(int descriptor, const void *buffer, size_t size);

// A file in memory, which children inherit and which vanishes with the last of us, however we end.
int memory_file_create(const char *name);
// The path by which this process or a child can open an inherited descriptor.
char *descriptor_path(int descriptor);
