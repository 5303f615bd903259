// The machine's own terminal: the screen and the keyboards, and the serial port. Any of them may be missing.
//
// Writing only edits text in RAM. A thread draws it, and sleeps without a timer while nothing changes.
// Panics appear without any call from here, from devices_start_early on.
#pragma once

#include "kernel/base.h"

typedef enum {
    CONSOLE_AS_STANDARD_STREAMS, // opens descriptors 0, 1 and 2, and uses the serial port too
    CONSOLE_BESIDE_LAUNCHER,     // only the screen and the keys of the live view, which opens at once
} ConsoleRole;

// Once, on the first thread. It starts the keyboards too, on a thread of its own.
Status console_start(ConsoleRole role);

// `copy` gets all that is written to descriptors 1 and 2, on the writer's thread. It may block.
void console_copy_output(void (*copy)(int descriptor, const void *bytes, size_t size));

// The next two show UTF-8 text, which is not copied. They never block, so exit hooks may call them, in a
// panic too. Before console_start they do nothing.
void console_write(const void *text, size_t size);
void console_print(const char *format, ...) PRINTF_LIKE(1);

// Closes the live view, and waits for Enter or until `deadline`. Meanwhile keys scroll back through the text,
// and what the program's threads still write is not shown.
// Returns whether Enter was pressed. A key that scrolls cancels the deadline. Blocks, so not for exit hooks.
bool console_wait_for_enter(uint64_t deadline);

// Opens the live view, as its key does, once the JVM has one.
void console_show_view(void);
