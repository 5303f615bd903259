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

static void raise_signal(void *number) {
    signal_raise((int)(intptr_t)number);
}

// An interrupt handler may not block, and a signal's handler may.
static void deliver_signal(int number) {
    Thread *thread;
    if (thread_create(&thread, SIGNAL_STACK_SIZE, raise_signal, (void *)(intptr_t)number) != STATUS_OK)
        return;
    thread_start(thread);
    thread_release(thread);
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
    hosted_forward_signals(deliver_signal);
}
