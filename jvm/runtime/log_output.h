// One file or stream of -Xlog, with its selections and decorators. For log.c, which does the locking.
#pragma once

#include "jvm/runtime/log_queue.h"

typedef struct LogOutput LogOutput;

// Says why and exits if the file cannot be opened. NULL when memory has run out.
LogOutput *log_output_open(const char *name);
bool log_output_is_file(const LogOutput *output);
void log_output_set_decorators(LogOutput *output, const char *list);
// Both may block.
void log_output_append(LogOutput *output, LogHeading heading, const char *message);
void log_output_flush(LogOutput *output);
