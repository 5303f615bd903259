// What lies where on a stick. The `ibrik` command, the loader and the kernel all include this file.
//
// Users keep sticks, so later releases must open this layout: add names, and never change what one means.
// docs/real-pcs.md describes it.
#pragma once

enum { STICK_FORMAT = 1 };
enum { STICK_USER = 1000 }; // the program's, and its group

#define STICK_LOADER "EFI/BOOT/BOOTX64.EFI"
#define STICK_LICENCES "licences"

// The loader reads these into memory. The program sees each at its name after a slash, but for STICK_FILES,
// whose contents it sees at the root.
#define STICK_ARGUMENTS "arguments.txt"
#define STICK_OWN "ibrik"
#define STICK_JDK "jdk"
#define STICK_PROGRAM "program" // the working directory
#define STICK_FILES "files"

#define STICK_SETTINGS STICK_OWN "/settings.txt"
// Only on a sweep's stick. A line for each run: its name, and the Java options that go before the rest.
#define STICK_RUNS STICK_OWN "/runs.txt"

// A folder for each boot.
#define STICK_RESULTS "results"
#define RESULT_OUTPUT "stdout.txt"
#define RESULT_ERRORS "stderr.txt"
#define RESULT_PANIC "panic.txt"
#define RESULT_STATUS "status.txt" // a line with the exit status, and perhaps a second:
#define RESULT_TIMED_OUT "timed out"
#define RESULT_FILES "files"
#define RESULT_RUN "run.txt" // in a sweep, lines of `NAME = VALUE` that are saved before the run starts

// Beside those folders, on a sweep's stick.
#define SWEEP_PLAN "sweep.json"         // for the `ibrik` command, which wrote it
#define SWEEP_BEGUN "begun.txt"         // a line with the name of each run that was started
#define SWEEP_ALL_BEGUN "all-begun.txt" // its presence tells the loader that no run is left

// What the loader shows while it works, and the `ibrik` command leaves out.
#define LOADER_GREETING "Ibrik is reading the stick."

// As timeout(1) has it.
enum { EXIT_STATUS_TIMED_OUT = 124 };
