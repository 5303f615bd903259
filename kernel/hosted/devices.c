// What stands in for the booted machine's drivers.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "kernel/hosted/files.h"
#include "kernel/hosted/hosted.h"
#include "kernel/panic.h"
#include "kernel/signal.h"

#define SIGNAL_STACK_SIZE (256 * KIB)

static void mount_or_exit(const char *directory, bool is_writable) {
    Status status = hosted_mount(directory, is_writable);
    if (status != STATUS_OK) {
        system_print(STDERR_FILENO, "ibrik: %s: %s\n", directory, strerror(status));
        system_exit(EXIT_FAILURE);
    }
}

// As HotSpot does, since each file that the program opens is one of ours too.
static void raise_descriptor_limit(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

// An interrupt handler may not block, and a signal's handler may. The thread for those is made in advance,
// since memory may have run out when a signal comes.
static Thread *signal_thread;
static uint64_t pending_signals; // a bit for each

static void raise_signals(UNUSED void *argument) {
    for (;; thread_park(DEADLINE_NEVER))
        for (uint64_t set = __atomic_exchange_n(&pending_signals, 0, __ATOMIC_SEQ_CST); set; set &= set - 1)
            signal_raise(__builtin_ctzll(set));
}

static void deliver_signal(int number) {
    __atomic_or_fetch(&pending_signals, UINT64_C(1) << number, __ATOMIC_SEQ_CST);
    thread_unpark(signal_thread);
}

void devices_start(Launch *launch) {
    *launch = hosted_options.launch;
    raise_descriptor_limit();
    files_open_standard_streams(hosted_stream(STDIN_FILENO), hosted_stream(STDOUT_FILENO),
                                hosted_stream(STDERR_FILENO));
    mount_or_exit("/", false);
    mount_or_exit(launch->working_directory, true);
    for (int i = 0; i < hosted_options.writable_count; i++)
        mount_or_exit(hosted_options.writable_directories[i], true);
    files_start(launch);
    if (thread_create(&signal_thread, SIGNAL_STACK_SIZE, raise_signals, NULL) != STATUS_OK)
        panic_out_of_memory();
    thread_start(signal_thread);
    hosted_forward_signals(deliver_signal);
}
