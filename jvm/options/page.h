// A text that grows as it is printed to. Nothing here blocks.
#pragma once

#include "kernel/base.h"

// Ready to use when zeroed. Its user frees `text`.
typedef struct {
    char *text;
    size_t length, capacity;
    bool has_failed; // memory ran out, and something is missing
} Page;

void page_print(Page *page, const char *format, ...) PRINTF_LIKE(2);
// The text, or NULL if something is missing; then it has been freed.
char *page_finish(Page *page);
