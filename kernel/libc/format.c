// The printf family. The `flag` of a checked function asks for checks on %n, which we do not make.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/libc/exports.h"
#include "kernel/libc/stream.h"

static int libc_vfprintf(Stream *stream, const char *format, va_list arguments) {
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        return libc_result(ENOMEM);
    bool is_written = stdio_write(stream, text, length);
    free(text);
    return is_written ? length : -1;
}

static int libc_vprintf(const char *format, va_list arguments) {
    return libc_vfprintf(stdio_output, format, arguments);
}

static int libc_fprintf(Stream *stream, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc_vfprintf(stream, format, arguments));
}

static int libc_printf(const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc_vprintf(format, arguments));
}

static int libc___vfprintf_chk(Stream *stream, UNUSED int flag, const char *format, va_list arguments) {
    return libc_vfprintf(stream, format, arguments);
}

static int libc___fprintf_chk(Stream *stream, UNUSED int flag, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc_vfprintf(stream, format, arguments));
}

static int libc___printf_chk(UNUSED int flag, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc_vprintf(format, arguments));
}

static int libc___vsnprintf_chk(char *text, size_t size, UNUSED int flag, size_t capacity, const char *format,
                                va_list arguments) {
    libc_check_fit(size, capacity);
    return vsnprintf(text, size, format, arguments);
}

static int libc___snprintf_chk(char *text, size_t size, int flag, size_t capacity, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc___vsnprintf_chk(text, size, flag, capacity, format, arguments));
}

static int libc___vsprintf_chk(char *text, UNUSED int flag, size_t capacity, const char *format,
                               va_list arguments) {
    int length = vsnprintf(text, MIN(capacity, INT32_MAX), format, arguments);
    libc_check_fit(length + 1, capacity);
    return length;
}

static int libc___sprintf_chk(char *text, int flag, size_t capacity, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(libc___vsprintf_chk(text, flag, capacity, format, arguments));
}

static int libc___asprintf_chk(char **text, UNUSED int flag, const char *format, ...) {
    RETURN_WITH_ARGUMENTS(vasprintf(text, format, arguments));
}

const Export format_exports[] = {
    EXPORT(vfprintf),
    EXPORT(vprintf),
    EXPORT(fprintf),
    EXPORT(printf),
    BORROW(snprintf),
    BORROW(vsnprintf),
    BORROW(sprintf),
    BORROW(vsprintf),
    BORROW(asprintf),
    BORROW(vasprintf),
    EXPORT(__vfprintf_chk),
    EXPORT(__fprintf_chk),
    EXPORT(__printf_chk),
    EXPORT(__vsnprintf_chk),
    EXPORT(__snprintf_chk),
    EXPORT(__vsprintf_chk),
    EXPORT(__sprintf_chk),
    EXPORT(__asprintf_chk),
    {0},
};
