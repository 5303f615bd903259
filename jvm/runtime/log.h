// -Xlog's outputs and decorations. A thread in the JVM writes its lines between log_begin and log_end, which
// may block.
#pragma once

#include "jvm/options/options.h"

// Opens the outputs. Says why and exits if it cannot.
void log_start(void);

// False if nothing is being logged; then the caller skips its lines and log_end.
bool log_begin(void);
// `time` is clock_monotonic's, of the event. `tags` are joined by '+'.
void log_line(uint64_t time, const char *tags, LogLevel level, const char *format, ...) PRINTF_LIKE(4);
void log_end(void);
