// The one process that the machine is: its limits, its signals and its end. It can start no other.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "kernel/clock.h"
#include "kernel/files/descriptor.h"
#include "kernel/files/identity.h"
#include "kernel/libc/exports.h"
#include "kernel/libc/libc.h"
#include "kernel/lock.h"
#include "kernel/net/interface.h"
#include "kernel/signal.h"
#include "kernel/virtual.h"

enum { LAST_REALTIME_SIGNAL = 64, LARGEST_PART_COUNT = 1024, USER_ENTRY_SIZE = 1024 };

// The machine

static pid_t libc_getpid(void) {
    return PROCESS_ID;
}

static pid_t libc_getppid(void) {
    return 0;
}

static int libc_uname(struct utsname *names) {
    // The JDK chooses its file system and selector classes by the system's name, and parses its release.
    *names = (struct utsname){.sysname = "Linux",
                              .nodename = INTERFACE_HOST_NAME,
                              .release = "6.1.0-ibrik",
                              .version = "Ibrik",
                              .machine = "x86_64"};
    return 0;
}

static long libc_sysconf(int name) {
    switch (name) {
    case _SC_PAGESIZE: return SMALL_PAGE_SIZE;
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return cpu_count();
    case _SC_PHYS_PAGES: return (long)(physical_total_bytes() / SMALL_PAGE_SIZE);
    case _SC_AVPHYS_PAGES: return (long)(physical_free_bytes() / SMALL_PAGE_SIZE);
    case _SC_OPEN_MAX: return DESCRIPTOR_LIMIT;
    case _SC_CLK_TCK: return TICKS_PER_SECOND;
    case _SC_IOV_MAX: return LARGEST_PART_COUNT;
    case _SC_GETPW_R_SIZE_MAX:
    case _SC_GETGR_R_SIZE_MAX: return USER_ENTRY_SIZE;
    default: return libc_result(EINVAL);
    }
}

static int libc_getpagesize(void) {
    return SMALL_PAGE_SIZE;
}

// Field by field, because musl's structure is longer than the caller's.
static int libc_sysinfo(struct sysinfo *machine) {
    memset(machine, 0, offsetof(struct sysinfo, mem_unit));
    machine->uptime = (long)(clock_monotonic() / SECOND);
    machine->totalram = physical_total_bytes();
    machine->freeram = physical_free_bytes();
    machine->procs = 1;
    machine->mem_unit = 1;
    return 0;
}

static int libc_getrlimit(int resource, struct rlimit *limit) {
    limit->rlim_cur = limit->rlim_max = resource == RLIMIT_NOFILE ? DESCRIPTOR_LIMIT : RLIM_INFINITY;
    return 0;
}

// libnio reaches fstatat this way. ENOSYS is how Linux, too, says that it lacks a call.
static long libc_syscall(long number, long first, long second, long third, long fourth) {
    switch (number) {
    case SYS_newfstatat:
        return ((int (*)(int, long, long, int))libc_symbol("fstatat"))((int)first, second, third,
                                                                       (int)fourth);
    case SYS_getrandom: entropy_fill((void *)first, second); return second;
    default: return libc_result(ENOSYS);
    }
}

// Other processes

static int libc_fork(void) {
    return libc_result(ERROR_NO_PROCESSES);
}

// The JDK reports errno, though POSIX has the error returned.
static int libc_posix_spawn(void) {
    libc_fork();
    return ERROR_NO_PROCESSES;
}

static int libc_wait(void) {
    return libc_result(ECHILD);
}

// Signals

static int libc_raise(int number) {
    return libc_result(signal_raise(number));
}

static int libc_kill(pid_t process, int number) {
    if (process != PROCESS_ID && process != 0)
        return libc_result(ESRCH);
    return number == 0 ? 0 : libc_raise(number);
}

static SignalHandler libc_signal(int number, SignalHandler handler) {
    SignalHandler previous;
    return libc_result(signal_set_handler(number, handler, &previous)) == 0 ? previous : SIG_ERR;
}

static int libc_sigaction(int number, const struct sigaction *action, struct sigaction *previous) {
    SignalHandler replaced = signal_handler(number);
    if (action != NULL && (action->sa_flags & SA_SIGINFO))
        return libc_result(ENOTSUP);
    if (action != NULL && libc_result(signal_set_handler(number, action->sa_handler, &replaced)) != 0)
        return -1;
    if (previous != NULL)
        *previous = (struct sigaction){.sa_handler = replaced};
    return 0;
}

// A signal interrupts no code, so a thread has nothing to block.
static int libc_sigprocmask(UNUSED int how, UNUSED const sigset_t *set, sigset_t *previous) {
    return previous == NULL ? 0 : sigemptyset(previous);
}

static int libc___libc_current_sigrtmax(void) {
    return LAST_REALTIME_SIGNAL;
}

// The end

typedef struct ExitHandler {
    struct ExitHandler *next;
    void (*function)(void *);
    void *argument;
    const void *library;
} ExitHandler;

static SpinLock exit_lock;
static ExitHandler *exit_handlers;

static int libc___cxa_atexit(void (*function)(void *), void *argument, const void *library) {
    ExitHandler *handler = malloc(sizeof *handler);
    if (handler == NULL)
        return -1;
    SPIN_GUARD(&exit_lock);
    *handler = (ExitHandler){exit_handlers, function, argument, library};
    exit_handlers = handler;
    return 0;
}

bool libc_on_exit(void (*function)(void *unused)) {
    return libc___cxa_atexit(function, NULL, NULL) == 0;
}

static ExitHandler *take_exit_handler(const void *library) {
    SPIN_GUARD(&exit_lock);
    ExitHandler **link = &exit_handlers;
    while (*link != NULL && library != NULL && (*link)->library != library)
        link = &(*link)->next;
    ExitHandler *handler = *link;
    if (handler != NULL)
        *link = handler->next;
    return handler;
}

// NULL stands for all libraries.
static void libc___cxa_finalize(const void *library) {
    for (ExitHandler *handler; (handler = take_exit_handler(library)) != NULL; free(handler))
        handler->function(handler->argument);
}

void libc_run_exit_handlers(void) {
    libc___cxa_finalize(NULL);
}

static _Noreturn void libc__exit(int status) {
    while (exit_handlers != NULL)
        free(take_exit_handler(NULL));
    system_exit(status);
}

static _Noreturn void libc_abort(void) {
    libc__exit(EXIT_STATUS_PANIC);
}

_Noreturn void libc_abort_with(const char *reason) {
    system_print(2, "ibrik: a native library has failed: %s\n", reason);
    libc_abort();
}

static _Noreturn void libc___stack_chk_fail(void) {
    libc_abort_with("stack smashing detected");
}

static _Noreturn void libc___assert_fail(const char *condition, const char *file, unsigned line,
                                         const char *function) {
    system_print(2, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
    libc_abort();
}

const Export process_exports[] = {
    EXPORT(getpid),
    EXPORT(getppid),
    EXPORT(uname),
    EXPORT(sysconf),
    EXPORT(getpagesize),
    BORROW_AS(get_nprocs, cpu_count),
    EXPORT(sysinfo),
    EXPORT_64(getrlimit),
    EXPORT(syscall),
    EXPORT(fork),
    EXPORT_AS(vfork, fork),
    EXPORT_AS(system, fork),
    EXPORT(posix_spawn),
    EXPORT_AS(waitpid, wait),
    EXPORT_AS(waitid, wait),
    EXPORT(raise),
    EXPORT(kill),
    EXPORT(signal),
    EXPORT(sigaction),
    EXPORT(sigprocmask),
    EXPORT_AS(pthread_sigmask, sigprocmask),
    BORROW(sigemptyset),
    BORROW(sigfillset),
    BORROW(sigaddset),
    BORROW(sigismember),
    EXPORT(__libc_current_sigrtmax),
    EXPORT(__cxa_atexit),
    EXPORT(__cxa_finalize),
    BORROW_AS(exit, system_exit),
    EXPORT(_exit),
    EXPORT(abort),
    EXPORT(__stack_chk_fail),
    EXPORT(__assert_fail),
    {0},
};
