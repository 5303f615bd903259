// -Xlog. A thread gives its lines between log_begin and log_end. All three may block, so none is for a pause.
//
// A line only goes into its core's buffer. A thread of the log's own formats and writes those for files a
// little later. Those for the standard streams are written by log_end, to keep their place in the program's
// output. No line is dropped: a thread that finds its buffer full empties it.
#pragma once

#include "jvm/options/options.h"

// Opens the outputs. Says why and exits if it cannot.
void log_start(void);

// Whether any output gets these tags at the level info. During start-up.
bool log_is_enabled(const char *tags);

// False if nothing is being logged; then the caller skips its lines and log_end.
bool log_begin(void);
// `time` is clock_monotonic's, of the event. `tags` are joined by '+'. They and `format` must last
// until the exit.
void log_line(uint64_t time, const char *tags, LogLevel level, const char *format, ...) PRINTF_LIKE(4);
void log_end(void);

// Whether standard output gets these tags at the level info, as -verbose and java.lang.management have it.
// Both may block. `tags` must stay valid. The second returns false when memory has run out.
bool log_is_verbose(const char *tags);
bool log_set_verbose(const char *tags, bool is_verbose);
