// The measured window: the whole run, unless the program marks one by setting the property `ibrik.window` to
// `begin` and then to `end`. For threads in the JVM; all of this may block.
#pragma once

#include "kernel/base.h"

typedef struct {
    uint64_t start, end;
    bool is_marked;
} Window;

// After the log has started, and before any class is linked.
void window_start(void);
// At the JVM's exit: reports on the window, as the options ask.
void window_finish(void);
