// For our own bugs only: prints the message and a symbolic backtrace, then stops the machine.
#pragma once

#include "kernel/base.h"

_Noreturn void panic(const char *format, ...) PRINTF_LIKE(1);

#define ASSERT(condition) \
    (LIKELY(condition) ? (void)0 : panic("%s:%d: assertion failed: %s", __FILE__, __LINE__, #condition))
