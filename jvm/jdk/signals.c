// jdk.internal.misc.Signal. A kernel handler only counts its signal; the Signal Dispatcher thread tells Java.
#include "jvm/classfile/names.h"
#include "jvm/jdk/jdk.h"
#include "jvm/jdk/management/thread_dump.h"
#include "jvm/jdk/natives.h"
#include "jvm/options/options.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/lifecycle.h"
#include "kernel/clock.h"
#include "kernel/signal.h"
#include "kernel/system.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNAL_LIMIT = 65 };
// How Java names handlers. Any other number is the address of a C function.
enum { HANDLER_REFUSED = -1, HANDLER_DEFAULT, HANDLER_IGNORE, HANDLER_JAVA };

#define NAMED(name) [SIG##name] = #name
static const char *const signal_names[] = {
    NAMED(HUP),  NAMED(INT),  NAMED(QUIT), NAMED(ILL),    NAMED(TRAP), NAMED(ABRT),  NAMED(BUS),
    NAMED(FPE),  NAMED(KILL), NAMED(USR1), NAMED(SEGV),   NAMED(USR2), NAMED(PIPE),  NAMED(ALRM),
    NAMED(TERM), NAMED(CHLD), NAMED(CONT), NAMED(STOP),   NAMED(TSTP), NAMED(TTIN),  NAMED(TTOU),
    NAMED(URG),  NAMED(XCPU), NAMED(XFSZ), NAMED(VTALRM), NAMED(PROF), NAMED(WINCH), NAMED(STKFLT),
    NAMED(IO),   NAMED(PWR),  NAMED(SYS),
};

static unsigned pending_counts[SIGNAL_LIMIT];
static Thread *dispatcher; // NULL until it runs

// Java needs memory and a new thread to handle a signal. Once it has failed to handle one that asks the
// program to end, or has left it waiting for too long, the next one ends the program at once.
#define DISPATCH_PATIENCE (3 * SECOND)
static uint64_t undispatched_since; // zero if no such signal waits
static bool has_failed_to_end;

static bool asks_to_end(int number) {
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

static void note_request_to_end(int number) {
    uint64_t now = clock_monotonic(), since = __sync_val_compare_and_swap(&undispatched_since, 0, now);
    if (__atomic_load_n(&has_failed_to_end, __ATOMIC_RELAXED) || (since && now > since + DISPATCH_PATIENCE)) {
        signal_set_handler(number, SIGNAL_DEFAULT, NULL);
        signal_raise(number);
    }
}

static void note_signal(int number) {
    if (asks_to_end(number))
        note_request_to_end(number);
    // Partner: run_dispatcher, which announces itself and then reads the counts.
    __atomic_add_fetch(&pending_counts[number], 1, __ATOMIC_SEQ_CST);
    Thread *waiter = __atomic_load_n(&dispatcher, __ATOMIC_SEQ_CST);
    if (waiter)
        thread_unpark(waiter);
}

// On the dispatcher if the handler's thread could not start, or on that thread if it dies. An exception that
// is no Error is the handler's own doing, and changes nothing.
static void note_failure_to_end(JavaThread *thread) {
    if (!exception_is(thread, "java/lang/Error"))
        return;
    __atomic_store_n(&has_failed_to_end, true, __ATOMIC_SEQ_CST);
    system_print(2, "Warning: a signal's handler has failed; send it again to end the program\n");
}

static void dispatch_request_to_end(JavaThread *thread, int number) {
    java_thread_watch_children(thread, note_failure_to_end);
    CALL_KNOWN(thread, Signal, dispatch, value_int(number));
    java_thread_watch_children(NULL, note_failure_to_end);
    __atomic_store_n(&undispatched_since, 0, __ATOMIC_RELAXED);
    if (thread->exception)
        note_failure_to_end(thread);
}

static void dispatch_signal(JavaThread *thread, int number) {
    if (number == SIGQUIT)
        thread_dump_print();
    else if (asks_to_end(number))
        dispatch_request_to_end(thread, number);
    else
        CALL_KNOWN(thread, Signal, dispatch, value_int(number));
    if (thread->exception)
        system_print(2, "Warning: %s occurred dispatching signal %d to its handler\n",
                     names_class(ref_class(exception_take(thread))).text, number);
}

static void run_dispatcher(JavaThread *thread) {
    __atomic_store_n(&dispatcher, thread->kernel_thread, __ATOMIC_SEQ_CST);
    for (;; thread_park(DEADLINE_NEVER))
        for (int number = 1; number < SIGNAL_LIMIT; number++)
            for (unsigned n = __atomic_exchange_n(&pending_counts[number], 0, __ATOMIC_SEQ_CST); n; n--)
                dispatch_signal(thread, number);
}

void jdk_start_signal_dispatcher(JavaThread *thread) {
    if (!options.reduce_signal_usage)
        signal_set_handler(SIGQUIT, note_signal, NULL);
    java_thread_start_service(thread, "Signal Dispatcher", run_dispatcher);
}

BUILTIN(find_signal) {
    char *name = natives_require(thread, arguments[0].ref) ? string_to_utf8(thread, arguments[0].ref) : NULL;
    int found = -1;
    for (int number = 1; name && number < (int)COUNT_OF(signal_names); number++)
        if (signal_names[number] && strcmp(name, signal_names[number]) == 0)
            found = number;
    free(name);
    return value_int(found);
}

// Those that HotSpot keeps from Java code.
static bool is_reserved(int number) {
    if (asks_to_end(number))
        return options.reduce_signal_usage;
    return number == SIGFPE || number == SIGILL || number == SIGSEGV || number == SIGQUIT;
}

BUILTIN(handle_signal) {
    int number = arguments[0].i;
    SignalHandler handler = arguments[1].l == HANDLER_JAVA ? note_signal : (SignalHandler)arguments[1].l;
    SignalHandler previous;
    if (number >= SIGNAL_LIMIT || is_reserved(number) || signal_set_handler(number, handler, &previous))
        return value_long(HANDLER_REFUSED);
    return value_long(previous == note_signal ? HANDLER_JAVA : (intptr_t)previous);
}

BUILTIN(raise_signal) {
    java_thread_enter_native(thread);
    Status status = signal_raise(arguments[0].i);
    java_thread_leave_native(thread);
    if (status)
        THROW(thread, IllegalArgumentException, "Unknown signal: %d", arguments[0].i);
    return VALUE_VOID;
}

static const Builtin signal_builtins[] = {
    {"findSignal0", "(" J_STRING ")I", find_signal},
    {"handle0", "(IJ)J", handle_signal},
    {"raise0", "(I)V", raise_signal},
    {0},
};

void signal_natives_start(void) {
    builtins_register("jdk/internal/misc/Signal", signal_builtins);
}
