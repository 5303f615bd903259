// Runs a command to its end, with no input. It does not outlive this process.
#pragma once

#include "tools/support.h"

enum { NO_EXIT_STATUS = -1 }; // of a run on a PC that was reset

typedef struct {
    int status; // as a shell gives it: 128 + N for signal N
    bool has_timed_out;
    double seconds;
} Ending;

// Both standard output and standard error go to the file.
Ending child_run(const Words *command, const char *output_path, unsigned timeout_seconds);
double monotonic_seconds(void);
