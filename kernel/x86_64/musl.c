// What code built for Linux expects behind the FS base. Only errno differs between threads, and that is
// reached through a function, so one block serves them all and a context switch leaves FS alone.
#include <errno.h>
#include <time.h>

#include "kernel/panic.h"
#include "kernel/x86_64/port.h"
#include "kernel/x86_64/processor.h"

// The parts of musl's `struct pthread` that its pure functions read.
typedef struct ThreadBlock {
    struct ThreadBlock *self;
    uintptr_t unused[4];
    uintptr_t canary;
    uintptr_t unused_too[15];
    const void *locale;
} ThreadBlock;

_Static_assert(offsetof(ThreadBlock, canary) == 0x28, "where the stack protector looks");
_Static_assert(offsetof(ThreadBlock, locale) == 0xA8, "as in musl 1.2");

static const void *const c_locale[6]; // no category has a map
static ThreadBlock block = {.self = &block, .locale = c_locale};

void thread_block_install(void) {
    msr_write(MSR_FS_BASE, (uintptr_t)&block);
}

// It catches overruns by mistake. All code here runs in ring 0, so there is no one to keep it secret from.
void thread_block_choose_canary(void) {
    block.canary = time_stamp_read() * UINT64_C(0x9E3779B97F4A7C15) << 8;
}

// These take the place of musl's, which it calls by both names.
int *thread_block_errno(void) __asm__("___errno_location");
int *thread_block_errno(void) {
    return &thread_current()->error_number;
}

int *__errno_location(void) { // NOLINT(bugprone-reserved-identifier): the C library's name
    return thread_block_errno();
}

_Noreturn void thread_block_canary_died(void) __asm__("__stack_chk_fail");
_Noreturn void thread_block_canary_died(void) {
    panic("a function has overrun its stack frame");
}

// snprintf and sscanf link musl's stream locks in, with their system calls, but never lock a string.
static _Noreturn void refuse_lock(void) {
    panic("a function of musl that is not pure has been called");
}

#define REFUSE(name) void musl##name(void) __asm__(#name) __attribute__((alias("refuse_lock"), noreturn))
REFUSE(__lock);
REFUSE(__unlock);
REFUSE(__lockfile);
REFUSE(__unlockfile);

// strftime asks this for %Z. musl's own would read the time zone's file.
const char *musl_zone_name(const struct tm *date) __asm__("__tm_to_tzname");
const char *musl_zone_name(const struct tm *date) {
    return date->tm_zone == NULL ? "" : date->tm_zone;
}

// gmtime_r wants only this name from musl's time zone code.
const char musl_utc[] __asm__("__utc") = "UTC";
