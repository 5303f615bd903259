#include "kernel/system.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernel/files/driver.h"
#include "kernel/libc/libc.h"
#include "kernel/machine.h"
#include "kernel/panic.h"

enum { EXIT_HOOK_LIMIT = 8, SHORT_TEXT_SIZE = 512 };

static void (*exit_hooks[EXIT_HOOK_LIMIT])(int status);
static unsigned exit_hook_count;
static void (*before_exit)(int status);
static void (*_Atomic on_stopping)(void);

void system_before_exit(void (*hook)(int status)) {
    ASSERT(!before_exit);
    before_exit = hook;
}

void system_on_stopping(void (*hook)(void)) {
    ASSERT(!on_stopping);
    on_stopping = hook;
}

void system_on_exit(void (*hook)(int status)) {
    ASSERT(exit_hook_count < EXIT_HOOK_LIMIT);
    exit_hooks[exit_hook_count++] = hook;
}

// Each hook is taken off before it runs, so one that panics is not run again.
_Noreturn void system_stop(int status) {
    thread_defer_preemption(thread_current());
    void (*first_hook)(void) = atomic_exchange(&on_stopping, NULL);
    if (first_hook)
        first_hook();
    while (exit_hook_count > 0)
        exit_hooks[--exit_hook_count](status);
    machine_power_off(status);
}

// A library's exit handler may call this again, and its thread then goes on with the remaining handlers.
_Noreturn void system_exit(int status) {
    static Thread *_Atomic exiting_thread;
    Thread *first = NULL;
    if (!atomic_compare_exchange_strong(&exiting_thread, &first, thread_current()))
        while (first != thread_current())
            thread_park(DEADLINE_NEVER);
    libc_flush();
    files_flush();
    if (before_exit)
        before_exit(status & 0xFF);
    system_stop(status & 0xFF);
}

// Short of memory, a long text is cut rather than lost.
void system_print(int descriptor, const char *format, ...) {
    char short_text[SHORT_TEXT_SIZE];
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int formatted = vsnprintf(short_text, sizeof short_text, format, arguments);
    size_t size = MAX(formatted, 0);
    char *long_text = size < sizeof short_text ? NULL : malloc(size + 1);
    if (long_text) {
        vsnprintf(long_text, size + 1, format, again);
        file_write(descriptor, long_text, size);
        free(long_text);
    } else {
        file_write(descriptor, short_text, MIN(size, sizeof short_text - 1));
    }
    va_end(again);
    va_end(arguments);
}
