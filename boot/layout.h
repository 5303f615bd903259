// What lies where on a stick. The `ibrik` command, the loader and the kernel all include this file.
//
// Users keep sticks, so later releases must open this layout: add names, and never change what one means.
// docs/real-pcs.md describes it.
#pragma once

enum { STICK_FORMAT = 1 };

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
// Only on a sweep's stick. A line for each run: the name of its folder of results, and its Java options.
#define STICK_RUNS STICK_OWN "/runs.txt"

// A folder for each boot.
#define STICK_RESULTS "results"
#define RESULT_OUTPUT "output.txt"
#define RESULT_STATUS "status.txt" // written last
#define RESULT_FILES "files"
// A sweep writes the first before each run, and the second before its last one.
#define RESULT_BEGUN "begun.txt"
#define SWEEP_ALL_BEGUN "all-begun.txt"

// As timeout(1) has it.
enum { EXIT_STATUS_TIMED_OUT = 124 };
