// The command line of `ibrik run`, checked, with every default filled in.
#pragma once

#include "tools/support.h"

typedef enum { MEDIUM_UNSET, MEDIUM_USB, MEDIUM_NVME, MEDIUM_AHCI } Medium;

typedef struct {
    unsigned cpu_count;
    size_t memory_size;
    bool is_hosted, is_emulated, waits_for_gdb;
    bool is_isolated, is_deterministic, has_seed;
    uint32_t seed;
    char *kernel;      // a UEFI application, or a Linux program when hosted
    const char *image; // a stick to boot from, which then says what to run; or NULL
    Medium medium;
    bool has_display;
    Words qemu_arguments;
    char *java_home, *working_directory;
    Words writable_directories; // real paths, none within another
    int argument_count;
    char **arguments; // for the JVM
} RunRequest;

// `arguments` follow `run`, and end with a NULL. Bad input ends the command.
void run_request_parse(RunRequest *request, char **arguments);
void run_request_print_options(void);
