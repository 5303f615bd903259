#include "jvm/runtime/log_output.h"

#include "jvm/heap/fatal.h"
#include "kernel/clock.h"
#include "kernel/files/file.h"
#include "kernel/files/identity.h"
#include "kernel/system.h"
#include "kernel/uptime.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// In the order in which HotSpot prints them.
// constant, name, short name
#define DECORATORS(X)                      \
    X(TIME, "time", "t")                   \
    X(UTC_TIME, "utctime", "utc")          \
    X(UPTIME, "uptime", "u")               \
    X(TIME_MILLIS, "timemillis", "tm")     \
    X(UPTIME_MILLIS, "uptimemillis", "um") \
    X(TIME_NANOS, "timenanos", "tn")       \
    X(UPTIME_NANOS, "uptimenanos", "un")   \
    X(HOST_NAME, "hostname", "hn")         \
    X(PROCESS, "pid", "p")                 \
    X(THREAD, "tid", "ti")                 \
    X(LEVEL, "level", "l")                 \
    X(TAGS, "tags", "tg")

typedef enum {
#define X(constant, ...) DECORATOR_##constant,
    DECORATORS(X)
#undef X
        DECORATOR_COUNT
} Decorator;

enum { DECORATION_SIZE = 48, BUFFER_SIZE = 32 * KIB, MILLION = 1000000, BILLION = 1000000000 };

struct LogOutput {
    const char *name;
    int descriptor;
    bool has_failed;
    bool has_decorator[DECORATOR_COUNT];
    int widths[DECORATOR_COUNT]; // each is padded to the widest so far
    size_t used;
    char buffer[BUFFER_SIZE];
};

static bool is_listed(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *item = list; item; item = strchr(item, ',') ? strchr(item, ',') + 1 : NULL)
        if (strncmp(item, name, length) == 0 && (item[length] == ',' || item[length] == '\0'))
            return true;
    return false;
}

// %p stands for the process, and %t for the time of the start.
static void expand_path(char path[PATH_SIZE], const char *name) {
    struct tm date;
    gmtime_r(&(time_t){(time_t)(clock_wall() / BILLION)}, &date);
    size_t length = 0;
    for (; *name && length + DECORATION_SIZE < PATH_SIZE; name++) {
        if (name[0] != '%' || (name[1] != 'p' && name[1] != 't'))
            path[length++] = *name;
        else if (*++name == 'p')
            length += snprintf(path + length, DECORATION_SIZE, "%d", PROCESS_ID);
        else
            length +=
                snprintf(path + length, DECORATION_SIZE, "%04d-%02d-%02d_%02d-%02d-%02d", date.tm_year + 1900,
                         date.tm_mon + 1, date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec);
    }
    path[length] = '\0';
}

static int open_descriptor(const char *name) {
    if (strcmp(name, "stdout") == 0 || strcmp(name, "stderr") == 0)
        return strcmp(name, "stdout") == 0 ? 1 : 2;
    char path[PATH_SIZE];
    expand_path(path, name);
    int descriptor;
    Status status = file_open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666, &descriptor);
    if (status != STATUS_OK)
        fatal_at_start("Error opening log file '%s': %s", name, strerror(status));
    return descriptor;
}

LogOutput *log_output_open(const char *name) {
    LogOutput *output = calloc(1, sizeof *output);
    if (output) {
        output->name = name;
        output->descriptor = open_descriptor(name);
    }
    return output;
}

bool log_output_is_file(const LogOutput *output) {
    return output->descriptor > 2;
}

void log_output_set_decorators(LogOutput *output, const char *list) {
#define X(constant, name, short_name) \
    output->has_decorator[DECORATOR_##constant] = is_listed(list, name) || is_listed(list, short_name);
    DECORATORS(X)
#undef X
}

static void format_date(char text[DECORATION_SIZE], uint64_t wall) {
    struct tm date;
    gmtime_r(&(time_t){(time_t)(wall / BILLION)}, &date);
    snprintf(text, DECORATION_SIZE, "%04hd-%02hhd-%02hhdT%02hhd:%02hhd:%02hhd.%03" PRIu64 "+0000",
             (short)(date.tm_year + 1900), (char)(date.tm_mon + 1), (char)date.tm_mday, (char)date.tm_hour,
             (char)date.tm_min, (char)date.tm_sec, wall / MILLION % 1000);
}

static void format_tags(char text[DECORATION_SIZE], const char *tags) {
    snprintf(text, DECORATION_SIZE, "%s", tags);
    for (char *plus; (plus = strchr(text, '+'));)
        *plus = ',';
}

// The machine runs one process, and has no time zone and no name of its own.
static void decorate(char text[DECORATION_SIZE], Decorator decorator, uint64_t time, const char *tags,
                     LogLevel level) {
    static const char *const level_names[] = {"off", "error", "warning", "info", "debug", "trace"};
    uint64_t wall = clock_wall() - (clock_monotonic() - time), uptime = uptime_at(time);
    switch (decorator) {
    case DECORATOR_TIME:
    case DECORATOR_UTC_TIME: format_date(text, wall); break;
    case DECORATOR_UPTIME: snprintf(text, DECORATION_SIZE, "%.3fs", (double)uptime / BILLION); break;
    case DECORATOR_TIME_MILLIS: snprintf(text, DECORATION_SIZE, "%" PRIu64 "ms", wall / MILLION); break;
    case DECORATOR_UPTIME_MILLIS: snprintf(text, DECORATION_SIZE, "%" PRIu64 "ms", uptime / MILLION); break;
    case DECORATOR_TIME_NANOS: snprintf(text, DECORATION_SIZE, "%" PRIu64 "ns", time); break;
    case DECORATOR_UPTIME_NANOS: snprintf(text, DECORATION_SIZE, "%" PRIu64 "ns", uptime); break;
    case DECORATOR_HOST_NAME: snprintf(text, DECORATION_SIZE, "localhost"); break;
    case DECORATOR_PROCESS:
    case DECORATOR_THREAD: snprintf(text, DECORATION_SIZE, "%d", PROCESS_ID); break;
    case DECORATOR_LEVEL: snprintf(text, DECORATION_SIZE, "%s", level_names[level]); break;
    default: format_tags(text, tags);
    }
}

// As on HotSpot, the program goes on when its log cannot be written.
void log_output_flush(LogOutput *output) {
    Status status =
        output->used > 0 ? file_write(output->descriptor, output->buffer, output->used) : STATUS_OK;
    output->used = 0;
    if (status == STATUS_OK || output->has_failed || !log_output_is_file(output))
        return;
    output->has_failed = true;
    system_print(2, "The log file '%s' has dropped lines: %s\n", output->name, strerror(status));
}

void log_output_append(LogOutput *output, LogHeading heading, const char *message) {
    if (output->used + LOG_MESSAGE_SIZE + (size_t)DECORATOR_COUNT * (DECORATION_SIZE + 2) + 2 > BUFFER_SIZE)
        log_output_flush(output);
    char *start = output->buffer + output->used, *next = start;
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!output->has_decorator[decorator])
            continue;
        char text[DECORATION_SIZE];
        decorate(text, decorator, heading.time, heading.tags, heading.level);
        output->widths[decorator] = MAX(output->widths[decorator], (int)strlen(text));
        next += snprintf(next, DECORATION_SIZE + 2, "[%-*s]", output->widths[decorator], text);
    }
    next += snprintf(next, LOG_MESSAGE_SIZE + 2, "%s%s\n", next > start ? " " : "", message);
    output->used = next - output->buffer;
}
