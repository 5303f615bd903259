#include "tools/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/host.h"
#include "tools/relay.h"

static void add_gdb(Words *command) {
    words_add(command, "gdb");
    words_add(command, "-q");
    words_add(command, "-ex");
    words_add(command,
              "handle SIGURG SIGALRM SIGIO SIGUSR2 SIGSEGV nostop noprint pass"); // the port's interrupts
    words_add(command, "-ex");
    words_add(command, "break panic");
    words_add(command, "--args");
}

static _Noreturn void run_hosted(const RunRequest *request) {
    Words command = {0};
    if (request->waits_for_gdb)
        add_gdb(&command);
    words_add(&command, "%s", request->kernel);
    WORDS_ADD_OPTION(&command, "--cpus", "%u", request->cpu_count);
    WORDS_ADD_OPTION(&command, "--memory", "%zu", request->memory_size);
    WORDS_ADD_OPTION(&command, "--java-home", "%s", request->java_home);
    for (size_t i = 0; i < request->writable_directories.count; i++)
        WORDS_ADD_OPTION(&command, "--writable", "%s", request->writable_directories.items[i]);
    words_add(&command, "--");
    for (int i = 0; i < request->argument_count; i++)
        words_add(&command, "%s", request->arguments[i]);
    execvp(command.items[0], command.items);
    fail("cannot start %s: %s", command.items[0], strerror(errno));
}

// The firmware reads a stick's files before the kernel starts, at no less than a megabyte a second.
static unsigned seconds_to_boot(const RunRequest *request) {
    enum { USUAL_SECONDS = 90 };
    struct stat image;
    return USUAL_SECONDS + (request->image && stat(request->image, &image) == 0 ? image.st_size / MIB : 0);
}

static int run_booted(const RunRequest *request, const char *gdb_socket) {
    static Machine machine; // other threads use it until the process has gone
    relay_hold_signals();
    machine = qemu_start(request, gdb_socket);
    return relay_until_exit(&machine, gdb_socket ? 0 : seconds_to_boot(request));
}

// The socket lies in a private folder, because whoever connects owns the machine.
static int run_booted_for_gdb(const RunRequest *request) {
    char folder[] = "/tmp/ibrik-XXXXXX";
    if (!mkdtemp(folder))
        fail("cannot create a folder in /tmp: %s", strerror(errno));
    char *socket = text_format("%s/gdb", folder);
    const char *kernel = request->kernel ?: host_companion_file("ibrik.efi");
    int stem_length = (int)(strlen(kernel) - strlen(".efi"));
    fprintf(stderr,
            "ibrik: waiting for gdb. In another terminal:\n"
            "  gdb '%.*s.elf' -ex 'target remote %s' -ex 'hbreak kernel_main' -ex continue\n",
            stem_length, kernel, socket);
    int status = run_booted(request, socket);
    unlink(socket);
    rmdir(folder);
    free(socket);
    return status;
}

int run_command(char **arguments) {
    RunRequest request;
    run_request_parse(&request, arguments);
    if (request.is_hosted)
        run_hosted(&request);
    return request.waits_for_gdb ? run_booted_for_gdb(&request) : run_booted(&request, NULL);
}
