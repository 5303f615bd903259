#include "jvm/linker/failure.h"

#include "jvm/linker/load.h"
#include "kernel/system.h"

#include <stdarg.h>
#include <stdio.h>

// Enough to load a class and to make the error.
#define STACK_RESERVE (96 * KIB)

bool linker_check_stack(JavaThread *thread) {
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - thread->kernel_thread->stack_low;
    if (room >= STACK_RESERVE || thread->is_overflowing)
        return true;
    thread->is_overflowing = true;
    THROW(thread, StackOverflowError, NULL);
    thread->is_overflowing = false;
    return false;
}

void linker_abort(const char *format, ...) {
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof(reason), format, arguments);
    va_end(arguments);
    system_print(2, "Error occurred during initialization of VM\n%s\n", reason);
    system_exit(1);
}
