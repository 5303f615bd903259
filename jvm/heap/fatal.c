#include "jvm/heap/fatal.h"

#include "kernel/system.h"

#include <stdarg.h>
#include <stdio.h>

void fatal_at_start(const char *format, ...) {
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    system_print(2, "Error occurred during initialization of VM\n%s\n", reason);
    system_exit(1);
}
