// Functions on text that cannot simply be borrowed: those that set errno, and the checked ones of
// _FORTIFY_SOURCE.
#include <stdlib.h>
#include <string.h>

#include "kernel/libc/exports.h"

// Hosted, the borrowed function sets the errno of the Linux thread, which is not the caller's.
#define CONVERSION(type, name, ...)                                          \
    static type libc_##name(const char *text, char **end, UNUSED int base) { \
        Thread *self = thread_current();                                     \
        thread_defer_preemption(self);                                       \
        errno = self->error_number;                                          \
        type value = name(text, end, ##__VA_ARGS__);                         \
        self->error_number = errno;                                          \
        thread_allow_preemption(self);                                       \
        return value;                                                        \
    }

CONVERSION(long, strtol, base)
CONVERSION(unsigned long, strtoul, base)
CONVERSION(float, strtof)
CONVERSION(double, strtod)
CONVERSION(long double, strtold)

static void *libc___memmove_chk(void *to, const void *from, size_t size, size_t capacity) {
    libc_check_fit(size, capacity);
    return memmove(to, from, size);
}

static void *libc___memset_chk(void *to, int byte, size_t size, size_t capacity) {
    libc_check_fit(size, capacity);
    return memset(to, byte, size);
}

static char *libc___strcpy_chk(char *to, const char *from, size_t capacity) {
    return libc___memmove_chk(to, from, strlen(from) + 1, capacity);
}

static char *libc___stpcpy_chk(char *to, const char *from, size_t capacity) {
    return libc___strcpy_chk(to, from, capacity) + strlen(from);
}

static char *libc___strncpy_chk(char *to, const char *from, size_t size, size_t capacity) {
    libc_check_fit(size, capacity);
    return strncpy(to, from, size);
}

static char *libc___strncat_chk(char *to, const char *from, size_t size, size_t capacity) {
    libc_check_fit(strlen(to) + strnlen(from, size) + 1, capacity);
    return strncat(to, from, size);
}

static char *libc___strcat_chk(char *to, const char *from, size_t capacity) {
    return libc___strncat_chk(to, from, capacity, capacity);
}

// glibc 2.38 gave the conversions new names, for C23's binary prefix.
const Export text_exports[] = {
    EXPORT(strtol),
    EXPORT_AS(strtoll, strtol),
    EXPORT_AS(strtoimax, strtol),
    EXPORT_AS(__isoc23_strtol, strtol),
    EXPORT_AS(__isoc23_strtoll, strtol),
    EXPORT(strtoul),
    EXPORT_AS(strtoull, strtoul),
    EXPORT_AS(strtoumax, strtoul),
    EXPORT_AS(__isoc23_strtoul, strtoul),
    EXPORT_AS(__isoc23_strtoull, strtoul),
    EXPORT(strtof),
    EXPORT(strtod),
    EXPORT(strtold),
    EXPORT_AS(__strtof_l, strtof),
    EXPORT_AS(__strtod_l, strtod),
    EXPORT_AS(strtod_l, strtod),
    EXPORT_AS(strtold_l, strtold),
    EXPORT_AS(strtoll_l, strtol),
    EXPORT_AS(strtoull_l, strtoul),
    EXPORT(__memmove_chk),
    EXPORT_AS(__memcpy_chk, __memmove_chk),
    EXPORT(__memset_chk),
    EXPORT(__strcpy_chk),
    EXPORT(__stpcpy_chk),
    EXPORT(__strncpy_chk),
    EXPORT(__strncat_chk),
    EXPORT(__strcat_chk),
    {0},
};
