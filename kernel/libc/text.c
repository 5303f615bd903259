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

// To UTF-8, the only encoding here. The borrowed function would follow a locale that nobody has set.
static size_t libc_wcstombs(char *to, const wchar_t *from, size_t capacity) {
    size_t length = 0;
    for (; *from != 0; from++) {
        uint32_t code = *from;
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
            return libc_result(EILSEQ);
        size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        if (to != NULL && length + size > capacity)
            return length;
        for (size_t i = size - 1; to != NULL && i > 0; i--, code >>= 6)
            to[length + i] = (char)(0x80 | (code & 0x3f));
        if (to != NULL)
            to[length] = (char)(size == 1 ? code : 0xf00 >> size | code);
        length += size;
    }
    if (to != NULL && length < capacity)
        to[length] = '\0';
    return length;
}

// glibc's sequence, so that a seeded library gives the numbers that it gives under HotSpot: an additive
// lagged Fibonacci generator, filled by the minimal standard generator and run 310 steps ahead.
enum { LONG_LAG = 31, SHORT_LAG = 3, DISCARDED_NUMBERS = 310, MINIMAL_STANDARD_FACTOR = 16807 };

// Fits in a struct random_data.
typedef struct {
    uint32_t *values;       // LONG_LAG of them
    _Atomic uint64_t steps; // zero until it is seeded
} Generator;

static Generator shared_generator = {.values = (uint32_t[LONG_LAG]){0}};

static int32_t next_number(Generator *generator) {
    uint64_t step = generator->steps++;
    return (generator->values[(step + SHORT_LAG) % LONG_LAG] += generator->values[step % LONG_LAG]) >> 1;
}

static int libc_srandom_r(unsigned seed, Generator *generator) {
    int64_t value = (int32_t)(seed ?: 1);
    for (size_t i = 0; i < LONG_LAG; i++) {
        generator->values[i] = value;
        value = ((value * MINIMAL_STANDARD_FACTOR % INT32_MAX) + INT32_MAX) % INT32_MAX;
    }
    generator->steps = 0;
    for (size_t i = 0; i < DISCARDED_NUMBERS; i++)
        next_number(generator);
    return 0;
}

// glibc picks other lags for a state of less than 128 bytes, which we refuse, or of 256 and more.
static int libc_initstate_r(unsigned seed, uint32_t *state, size_t size, Generator *generator) {
    if (size < LONG_LAG * sizeof *state)
        return libc_result(EINVAL);
    generator->values = state;
    return libc_srandom_r(seed, generator);
}

static int libc_random_r(Generator *generator, int32_t *number) {
    *number = next_number(generator);
    return 0;
}

static void libc_srandom(unsigned seed) {
    libc_srandom_r(seed, &shared_generator);
}

static long libc_random(void) {
    if (shared_generator.steps == 0)
        libc_srandom(1);
    return next_number(&shared_generator);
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
    EXPORT(wcstombs),
    EXPORT(strtof),
    EXPORT(strtod),
    EXPORT(strtold),
    EXPORT(__memmove_chk),
    EXPORT_AS(__memcpy_chk, __memmove_chk),
    EXPORT(__memset_chk),
    EXPORT(__strcpy_chk),
    EXPORT(__stpcpy_chk),
    EXPORT(__strncpy_chk),
    EXPORT(__strncat_chk),
    EXPORT(__strcat_chk),
    EXPORT(srandom),
    EXPORT(random),
    EXPORT(initstate_r),
    EXPORT(srandom_r),
    EXPORT(random_r),
    EXPORT_AS(srand, srandom),
    EXPORT_AS(rand, random),
    {0},
};
