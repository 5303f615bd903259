// The virtual machine: a QEMU process that never outlives the command.
#pragma once

#include <sys/types.h>

#include "tools/run_request.h"

typedef struct {
    pid_t process;
    int channel;    // carries the frames of drivers/launcher_protocol.h
    int serial_log; // what firmware and kernel wrote to the serial port
    int qemu_log;   // what QEMU itself printed
} Machine;

// Call on the main thread, with which QEMU dies. With a `gdb_socket`, the machine waits there for gdb.
Machine qemu_start(const RunRequest *request, const char *gdb_socket);
// Returns QEMU's wait status.
int qemu_stop(const Machine *machine);
// Prints what the logs say about a machine that sent no exit status. Returns whether they say anything.
bool qemu_print_serial_log(const Machine *machine);
bool qemu_print_own_log(const Machine *machine);
