#include "jvm/options/page.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool make_room(Page *page, size_t size) {
    if (size <= page->capacity)
        return true;
    char *text = realloc(page->text, 2 * size);
    if (text)
        *page = (Page){text, page->length, 2 * size, page->has_failed};
    return text != NULL;
}

void page_print(Page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    if (!make_room(page, page->length + size)) {
        page->has_failed = true;
        return;
    }
    va_start(arguments, format);
    page->length += vsnprintf(page->text + page->length, size, format, arguments);
    va_end(arguments);
}

char *page_finish(Page *page) {
    page_print(page, "%s", "");
    if (!page->has_failed)
        return page->text;
    free(page->text);
    return NULL;
}
