// The scanf family. A stream is scanned one directive at a time, by sscanf on what its buffer holds.
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "kernel/libc/exports.h"
#include "kernel/libc/stream.h"

enum { DIRECTIVE_SIZE = 128 };

// A conversion, or one other character.
static size_t directive_length(const char *format) {
    if (format[0] != '%')
        return 1;
    const char *end = format + 1 + strspn(format + 1, "*0123456789hlLqjzt");
    if (*end == '[') {
        end += end[1] == '^' ? 2 : 1;
        end = strchrnul(end + (*end == ']'), ']');
    }
    return end - format + (*end != '\0');
}

// How much of the input it took, or -1. Reads on while the match may continue past the buffer's end.
static int apply_directive(Stream *stream, const char *directive, void *result) {
    for (bool has_grown = true;;) {
        stream->buffer[stream->end] = '\0';
        const char *input = stream->buffer + stream->start;
        size_t size = stream->is_writing ? 0 : stream->end - stream->start;
        int taken = -1;
        // A directive that stores nothing has the count as its first argument.
        int matched = size == 0 ? EOF : sscanf(input, directive, result ?: &taken, &taken);
        bool may_continue = taken < 0 ? matched == EOF : (size_t)taken == size;
        if (!may_continue || !has_grown)
            return size == 0 && isspace((uint8_t)directive[0]) ? 0 : taken;
        stdio_read_ahead(stream);
        has_grown = stream->end > size;
    }
}

static int libc_vfscanf(Stream *stream, const char *format, va_list arguments) {
    MUTEX_GUARD(&stream->lock);
    int stored = 0;
    int total = 0;
    for (size_t length; *format != '\0'; format += length) {
        length = directive_length(format);
        bool stores = length > 1 && format[1] != '*' && format[1] != '%';
        void *result = stores ? va_arg(arguments, void *) : NULL;
        if (stores && format[1] == 'n') {
            *(int *)result = total;
            continue;
        }
        char directive[DIRECTIVE_SIZE];
        snprintf(directive, sizeof directive, "%.*s%%n", (int)length, format);
        int taken = apply_directive(stream, directive, result);
        if (taken < 0)
            return stored == 0 && stream->has_ended ? EOF : stored;
        stream->start += taken;
        total += taken;
        stored += stores;
    }
    return stored;
}

static int libc_fscanf(Stream *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc_vfscanf(stream, format, arguments));
}

static int libc_scanf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc_vfscanf(stdio_input, format, arguments));
}

// glibc's headers rename each function after the C standard in force.
#define SCANNER(name, function)                                             \
    {#name, (void *)(function)}, {"__isoc99_" #name, (void *)(function)}, { \
        "__isoc23_" #name, (void *)(function)                               \
    }

const Export scan_exports[] = {
    SCANNER(sscanf, sscanf),        SCANNER(vsscanf, vsscanf),  SCANNER(fscanf, libc_fscanf),
    SCANNER(vfscanf, libc_vfscanf), SCANNER(scanf, libc_scanf), {0},
};
