// What the hosted port offers to the code that stands in for devices.
//
// Threads move between Linux threads, and glibc's errno does not follow: defer preemption from before a
// system call until errno has been read.
#pragma once

#include "kernel/interrupt.h"
#include "kernel/system.h"

typedef struct {
    unsigned cpu_count;
    size_t memory_size;
    int writable_count;
    char **writable_directories;
    Launch launch;
} HostedOptions;

extern HostedOptions hosted_options;

// Runs a system call that may wait for long, such as a read of a terminal, on a Linux thread of its own,
// and blocks meanwhile. `function` may call neither the kernel nor malloc.
Status hosted_run_blocking(void (*function)(void *argument), void *argument);

// `deliver` is called as an interrupt handler for each SIGINT, SIGTERM, SIGHUP and SIGQUIT.
void hosted_forward_signals(void (*deliver)(int signal_number));
