#include "tools/run_request.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jvm/options/options.h"
#include "tools/host.h"
#include "tools/image/disk.h"
#include "tools/option_syntax.h"

// QEMU needs x2APIC for more cores, and has a PCI slot for each shared folder.
enum { CPU_COUNT_LIMIT = 255, WRITABLE_DIRECTORY_LIMIT = 24 };
#define LEAST_MEMORY (64 * MIB)
#define USUAL_MEMORY (4 * GIB) // the host provides only the pages that are touched

static void set_cpus(RunRequest *request, const char *text) {
    request->cpu_count = parse_whole_number("--cpus", text, 1, CPU_COUNT_LIMIT);
}

static void set_memory(RunRequest *request, const char *text) {
    size_t size = parse_size(text);
    if (size < LEAST_MEMORY)
        fail("--memory needs a size of at least %zuM, such as 512M or 2G, not '%s'", LEAST_MEMORY / MIB,
             text);
    if (size > host_memory_size())
        fail("--memory %s is more than this computer's %zuM", text, host_memory_size() / MIB);
    request->memory_size = align_down(size, MIB);
}

static char *real_directory(const char *path, const char *role) {
    char *real_path = realpath(path, NULL);
    struct stat attributes;
    if (!real_path || stat(real_path, &attributes) != 0)
        fail("%s %s: %s", role, path, strerror(errno));
    if (!S_ISDIR(attributes.st_mode))
        fail("%s %s: %s", role, path, strerror(ENOTDIR));
    if (path_is_hidden(real_path))
        fail("%s %s: the host's /proc, /sys and /dev are not shared", role, real_path);
    return real_path;
}

// Nested folders become one share, so that files can be renamed between them.
static void share_writable(Words *shared, const char *directory) {
    size_t kept = 0;
    for (size_t i = 0; i < shared->count; i++) {
        if (path_is_within(directory, shared->items[i]))
            return;
        if (!path_is_within(shared->items[i], directory))
            shared->items[kept++] = shared->items[i];
    }
    if (kept == WRITABLE_DIRECTORY_LIMIT)
        fail("at most %d folders can be writable; name one that holds several", WRITABLE_DIRECTORY_LIMIT);
    shared->count = kept;
    words_add(shared, "%s", directory);
}

static void add_writable(RunRequest *request, const char *path) {
    char *directory = real_directory(path, "--writable");
    share_writable(&request->writable_directories, directory);
    free(directory);
}

static void set_kernel(RunRequest *request, const char *path) {
    request->kernel = realpath(path, NULL);
    if (!request->kernel)
        fail("--kernel %s: %s", path, strerror(errno));
}

static void set_image(RunRequest *request, const char *path) {
    struct stat attributes;
    if (stat(path, &attributes) != 0)
        fail("--image %s: %s", path, strerror(errno));
    if (!S_ISREG(attributes.st_mode))
        fail("--image %s: this is not a file", path);
    request->image = path;
}

static void set_medium(RunRequest *request, const char *name) {
    static const char *const names[] = {[MEDIUM_USB] = "usb", [MEDIUM_NVME] = "nvme", [MEDIUM_AHCI] = "ahci"};
    for (request->medium = MEDIUM_USB; request->medium < COUNT_OF(names); request->medium++)
        if (strcasecmp(name, names[request->medium]) == 0)
            return;
    fail("--medium needs usb, nvme or ahci, not '%s'", name);
}

static void set_display(RunRequest *request, const char *value UNUSED) {
    request->has_display = true;
}

static void add_qemu_argument(RunRequest *request, const char *word) {
    words_add(&request->qemu_arguments, "%s", word);
}

static void set_hosted(RunRequest *request, const char *value UNUSED) {
    request->is_hosted = true;
}

static void set_emulated(RunRequest *request, const char *value UNUSED) {
    request->is_emulated = true;
}

static void set_gdb(RunRequest *request, const char *value UNUSED) {
    request->waits_for_gdb = true;
}

static void set_isolated(RunRequest *request, const char *value UNUSED) {
    request->is_isolated = true;
}

static void set_deterministic(RunRequest *request, const char *value UNUSED) {
    request->is_deterministic = request->is_emulated = true;
}

static void set_seed(RunRequest *request, const char *text) {
    request->seed = parse_whole_number("--seed", text, 0, UINT32_MAX);
    request->has_seed = true;
}

typedef struct {
    const char *name, *value_name; // the latter is empty for a switch
    void (*apply)(RunRequest *request, const char *value);
    const char *description;
} RunOption;

static const RunOption run_options[] = {
    {"--cpus", "N", set_cpus, "cores of the machine (default: as many as this computer has)"},
    {"--memory", "SIZE", set_memory, "its RAM, such as 512M (default: 4G, or more if the heap needs it)"},
    {"--writable", "DIR", add_writable, "let the program change DIR as well as the working directory"},
    {"--hosted", "", set_hosted, "run the same kernel and JVM as a Linux process, without QEMU"},
    {"--emulate", "", set_emulated, "emulate the processor even where KVM works"},
    {"--isolate", "", set_isolated, "keep core 0 for the compiler and devices, and the rest for the program"},
    {"--deterministic", "", set_deterministic,
     "run the same way every time, emulated; on one core without --cpus"},
    {"--seed", "N", set_seed, "which of those ways (default: 0)"},
    {"--display", "", set_display, "show the machine's screen, with the live view, in a window"},
    {"--image", "FILE", set_image, "boot a stick's image, in place of Java arguments"},
    {"--medium", "KIND", set_medium, "what that image is on: usb, nvme or ahci (default: usb)"},
    {"--qemu", "WORD", add_qemu_argument, "add a word to QEMU's command line; can be repeated"},
    {"--gdb", "", set_gdb, "run under gdb"},
    {"--kernel", "FILE", set_kernel, "use another build of the kernel"},
};

void run_request_print_options(void) {
    for (const RunOption *option = run_options; option < run_options + COUNT_OF(run_options); option++)
        print_option(option->name, option->value_name, option->description);
}

static const RunOption *find_option(const char *argument) {
    for (const RunOption *option = run_options; option < run_options + COUNT_OF(run_options); option++)
        if (is_option(argument, option->name))
            return option;
    return NULL;
}

// The JVM parses its arguments again. Doing it here too reports mistakes without a boot.
static void parse_java_options(Options *parsed, const RunRequest *request) {
    OptionsHost host = {
        .java_home = request->java_home, .environment = environ, .read_file = read_whole_file};
    if (options_parse(parsed, &host, request->argument_count, request->arguments))
        return;
    for (int i = 0; i < request->argument_count; i++)
        if (find_option(request->arguments[i]) && strstr(parsed->error, request->arguments[i]))
            fail("%s must come before the Java arguments", request->arguments[i]);
    fprintf(stderr, "%s\n", parsed->error);
    exit(EXIT_FAILURE);
}

static void choose_memory(RunRequest *request, const Options *parsed) {
    size_t heap = MAX(parsed->max_heap_size, parsed->initial_heap_size);
    size_t limit = request->memory_size ? request->memory_size : align_down(host_memory_size(), MIB);
    if (heap >= limit)
        fail("a heap of %zuM does not fit in %s %zuM of memory", heap / MIB,
             request->memory_size ? "the machine's" : "this computer's", limit / MIB);
    if (request->memory_size)
        return;
    // Beside the heap: the collector's tables, direct buffers, classes, stacks and cached files.
    size_t needed = heap + heap / 4 + MIN(parsed->max_direct_memory_size, limit) + GIB;
    request->memory_size = MIN(align_up(MAX(needed, USUAL_MEMORY), MIB), limit);
}

static void choose_cpus(RunRequest *request) {
    if (request->has_seed && !request->is_deterministic)
        fail("--seed needs --deterministic");
    if (request->is_deterministic && request->is_hosted)
        fail("--deterministic needs QEMU, so it cannot be used with --hosted");
    if (!request->cpu_count)
        request->cpu_count = request->is_deterministic ? 1 : MIN(host_cpu_count(), CPU_COUNT_LIMIT);
}

static bool is_in_writable_folder(const RunRequest *request, const char *path) {
    char *copy = text_format("%s", path), *folder = realpath(dirname(copy), NULL);
    bool is_writable = false;
    for (size_t i = 0; folder && i < request->writable_directories.count; i++)
        is_writable |= path_is_within(folder, request->writable_directories.items[i]);
    free(folder);
    free(copy);
    return is_writable;
}

// Creating a file and replacing one take different instructions, so a first run would differ from the rest.
// If this fails so will the JVM, which says why.
static void make_empty(const RunRequest *request, const char *path) {
    if (path && is_in_writable_folder(request, path))
        close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK, 0666));
}

static void make_logs_empty(const RunRequest *request, const Options *parsed) {
    make_empty(request, parsed->timeline_file);
    for (size_t i = 0; i < parsed->log_selection_count; i++) {
        const char *output = parsed->log_selections[i].output;
        if (strcmp(output, "stdout") != 0 && strcmp(output, "stderr") != 0 && !strchr(output, '%'))
            make_empty(request, output);
    }
}

// Core 0 already takes every device interrupt.
static void isolate(RunRequest *request) {
    if (request->cpu_count < 2)
        fail("--isolate needs at least two cores");
    Words arguments = {0};
    words_add(&arguments, "-XX:CompilerCore=0");
    words_add(&arguments, "-XX:ActiveProcessorCount=%u", request->cpu_count - 1);
    for (char **argument = request->arguments; *argument; argument++)
        words_add(&arguments, "%s", *argument);
    request->arguments = arguments.items;
    request->argument_count = (int)arguments.count;
}

static void refuse_with_image(bool is_given, const char *what) {
    if (is_given)
        fail("--image runs what is on the stick as a PC would, so it cannot be used with %s", what);
}

static void complete_for_image(RunRequest *request) {
    refuse_with_image(request->argument_count > 0, text_format("'%s'", request->arguments[0] ?: ""));
    refuse_with_image(request->is_hosted, "--hosted");
    refuse_with_image(request->is_deterministic, "--deterministic");
    refuse_with_image(request->is_isolated, "--isolate");
    refuse_with_image(request->kernel, "--kernel");
    refuse_with_image(request->writable_directories.count > 0, "--writable");
    disk_open_volume(request->image); // or the firmware would wait for something that it can boot
    choose_cpus(request);
    choose_memory(request, &(Options){0});
}

static void check_machine(const RunRequest *request) {
    if (request->medium != MEDIUM_UNSET && !request->image)
        fail("--medium needs --image");
    if (request->is_hosted && (request->has_display || request->qemu_arguments.count > 0))
        fail("%s needs QEMU, so it cannot be used with --hosted",
             request->has_display ? "--display" : "--qemu");
    if (request->has_display && request->is_deterministic)
        fail("--display takes keys at any time, so it cannot be used with --deterministic");
}

void run_request_parse(RunRequest *request, char **arguments) {
    *request = (RunRequest){0};
    for (const RunOption *option; *arguments && (option = find_option(*arguments));)
        option->apply(request, take_option(&arguments, option->name, option->value_name));
    request->arguments = arguments + (*arguments && strcmp(*arguments, "--") == 0);
    while (request->arguments[request->argument_count])
        request->argument_count++;
    check_machine(request);
    if (request->image) {
        complete_for_image(request);
        return;
    }
    request->working_directory = real_directory(".", "working directory");
    share_writable(&request->writable_directories, request->working_directory);
    request->java_home = host_java_home();
    choose_cpus(request);
    if (request->is_isolated)
        isolate(request);

    Options parsed;
    parse_java_options(&parsed, request);
    choose_memory(request, &parsed);
    if (request->is_deterministic)
        make_logs_empty(request, &parsed);
    options_destroy(&parsed);
    if (!request->kernel)
        request->kernel = host_companion_file(request->is_hosted ? "ibrik-hosted" : "ibrik.efi");
}
