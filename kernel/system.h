// What the kernel was asked to run, and the way out.
#pragma once

#include "kernel/base.h"

typedef struct {
    int argument_count;
    char **arguments;   // what would follow `java` on a command line, @argfiles not yet expanded
    char **environment; // NAME=VALUE, NULL-terminated
    const char *java_home;
    const char *working_directory;
    unsigned user_id, group_id, umask; // of the user who ran the command
} Launch;

// Defined by the hosted program. Runs on a kernel thread once cores, devices and files are ready.
_Noreturn void program_main(const Launch *launch);

// Flushes output, and stops the machine with a status from 0 to 255.
_Noreturn void system_exit(int status);

// Writes to descriptor 1 or 2. May block.
void system_print(int descriptor, const char *format, ...) PRINTF_LIKE(2);

// Cryptographically strong, with or without RDRAND. Never blocks.
void entropy_fill(void *buffer, size_t size);
// Mixes in what a driver knows to be unpredictable.
void entropy_add(const void *bytes, size_t size);

// Defined by drivers/ when booted, and by the port when hosted. Runs on the first thread, once all cores are
// up: starts the devices, attaches files and the standard streams, and fills in `launch`.
void devices_start(Launch *launch);

// Defined by drivers/. The x86-64 port calls it as soon as it can map memory; from then on a panic is shown.
void devices_start_early(void);

// For one driver each. The first runs in system_exit once all is flushed, and may block. The second runs
// ahead of all hooks on exit, and may not.
void system_before_exit(void (*hook)(int status));
void system_on_stopping(void (*hook)(void));

// Hooks for drivers. Hooks on exit run in the reverse order of registration, and may not block. The first
// one registered may stop the machine; if it returns, the kernel powers off. A panic calls them as well.
void system_on_exit(void (*hook)(int status));
// `write` runs with the other cores frozen, perhaps holding locks, so it must take none.
void system_on_panic(void (*write)(const char *text, size_t size));

// Runs the hooks and stops the machine, flushing nothing. Never blocks.
_Noreturn void system_stop(int status);

// What a shell reports for a HotSpot that aborts, and for one that Linux kills for its memory.
enum { EXIT_STATUS_PANIC = 134, EXIT_STATUS_OUT_OF_MEMORY = 137 };
