// The hosted kernel's entry and exit:
//
//     ibrik-hosted --cpus N --memory BYTES --java-home DIR [--writable DIR]... -- JAVA-ARGUMENTS
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel/context.h"
#include "kernel/hosted/port.h"
#include "kernel/machine.h"
#include "kernel/symbols.h"

#define SMALLEST_MEMORY (16 * MIB)

HostedOptions hosted_options;

// These two must not allocate, which stdio would.
void machine_write_emergency(const char *text, size_t size) {
    while (write(STDERR_FILENO, text, size) < 0 && errno == EINTR)
        continue;
}

static _Noreturn void fail(const char *what, const char *why) {
    char line[256];
    snprintf(line, sizeof line, "ibrik-hosted: %s: %s\n", what, why);
    machine_write_emergency(line, strlen(line));
    _exit(EXIT_FAILURE);
}

_Noreturn void hosted_fail(const char *what) {
    fail(what, strerrordesc_np(errno));
}

_Noreturn void machine_power_off(int status) {
    _exit(status);
}

void machine_gather_entropy(void *buffer, size_t size) {
    enum { GETENTROPY_LIMIT = 256 };
    for (size_t done = 0; done < size; done += GETENTROPY_LIMIT)
        if (getentropy((char *)buffer + done, MIN(size - done, GETENTROPY_LIMIT)) != 0)
            hosted_fail("getentropy");
}

static void parse_options(int count, char **arguments, char **writable_directories) {
    static const struct option options[] = {{"cpus", required_argument, NULL, 'c'},
                                            {"memory", required_argument, NULL, 'm'},
                                            {"java-home", required_argument, NULL, 'j'},
                                            {"writable", required_argument, NULL, 'w'},
                                            {0}};
    HostedOptions *parsed = &hosted_options;
    parsed->writable_directories = writable_directories;
    int option;
    opterr = 0;
    while ((option = getopt_long(count, arguments, "+", options, NULL)) != -1 && option != '?')
        switch (option) {
        case 'c': parsed->cpu_count = strtoul(optarg, NULL, 10); break;
        case 'm': parsed->memory_size = strtoull(optarg, NULL, 10); break;
        case 'j': parsed->launch.java_home = optarg; break;
        default: writable_directories[parsed->writable_count++] = optarg; break;
        }
    if (option == '?' || !parsed->launch.java_home || parsed->cpu_count < 1 ||
        parsed->cpu_count > CPU_LIMIT || parsed->memory_size < SMALLEST_MEMORY)
        fail("usage", "--cpus 1..256 --memory BYTES --java-home DIR [--writable DIR]... -- JAVA-ARGUMENTS");
    parsed->launch.argument_count = count - optind;
    parsed->launch.arguments = arguments + optind;
}

static void describe_process(Launch *launch) {
    static char directory[PATH_MAX];
    launch->working_directory = getcwd(directory, sizeof directory);
    if (!launch->working_directory)
        hosted_fail("the working directory");
    launch->environment = environ;
    launch->umask = umask(0); // the file layer applies it
    launch->user_id = getuid();
    launch->group_id = getgid();
}

// Without /proc, backtraces merely lack names.
static void load_symbols(void) {
    extern const char image_start[] __asm__("__ehdr_start");
    struct stat attributes;
    int descriptor = open("/proc/self/exe", O_RDONLY);
    if (descriptor < 0)
        return;
    if (fstat(descriptor, &attributes) == 0) {
        const void *file = mmap(NULL, attributes.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (file != MAP_FAILED)
            symbols_initialize(file, (uintptr_t)image_start);
    }
    close(descriptor);
}

int main(int count, char **arguments) {
    char *writable_directories[count]; // this frame lasts as long as the process
    parse_options(count, arguments, writable_directories);
    describe_process(&hosted_options.launch);
    load_symbols();
    context_initialize();
    hosted_start_first_cpu();
    hosted_install_signal_handlers();
    hosted_initialize_memory(hosted_options.memory_size);
    hosted_initialize_blocking();
    kernel_main();
}
