// Lines of the log that are not yet formatted. Each core has a buffer of its own, which it fills without a
// lock. One reader at a time takes the lines of all cores, in the order in which they were added.
#pragma once

#include <stdarg.h>

#include "jvm/options/options.h"

enum { LOG_QUEUE_SIZE = 128 * KIB, LOG_MESSAGE_SIZE = 1024 };

typedef struct {
    uint64_t time;
    const char *tags;
    LogLevel level;
} LogHeading;

typedef enum { LOG_QUEUE_ROOMY, LOG_QUEUE_HALF_FULL, LOG_QUEUE_FULL } LogQueueState;

// Before the first line is added. Later calls do nothing. False when memory has run out.
bool log_queue_allocate(void);
// Copies the arguments and their strings, but neither `format` nor the tags. Never blocks. Nothing is added
// to a buffer that is full.
LogQueueState log_queue_add(LogHeading heading, const char *format, va_list arguments);
// Formats the oldest line. False if there is none.
bool log_queue_take(LogHeading *heading, char message[LOG_MESSAGE_SIZE]);
