// The `ibrik` command, which runs on the user's computer.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "jvm/options/options.h"
#include "tools/image/image.h"
#include "tools/image/results.h"
#include "tools/option_syntax.h"
#include "tools/report/report.h"
#include "tools/run.h"
#include "tools/run_request.h"
#include "tools/sweep/sweep.h"
#include "tools/version.h"

static const char introduction[] =
    "Usage: ibrik run [OPTIONS] JAVA-ARGUMENTS\n"
    "       ibrik run [OPTIONS] --image FILE\n"
    "       ibrik image [--help] -o FILE JAVA-ARGUMENTS\n"
    "       ibrik results [--help] STICK DIR\n"
    "       ibrik report [--help] LOG...\n"
    "       ibrik sweep [--help] JAVA-ARGUMENTS\n"
    "       ibrik --help | --help=markdown | --version\n"
    "\n"
    "Boots a JVM with no operating system under it, in QEMU, and runs a Java 17 program there as\n"
    "`java` would: with the same arguments, standard streams, Ctrl-C and exit status.\n"
    "\n"
    "  ibrik run Hello.java\n"
    "  ibrik run --cpus 4 -Xmx256m -Xlog:gc -jar app.jar input.txt\n"
    "\n"
    "Options, which come before the Java arguments:\n";

static const char explanation[] =
    "\n"
    "The program sees this computer's files at their own paths, except for /proc, /sys and /dev. It can\n"
    "change only the working directory and each --writable DIR. Its temporary files are kept in memory.\n"
    "QEMU uses KVM where that works, and emulates the processor otherwise.\n"
    "\n"
    "Environment:\n"
    "  JAVA_HOME        the JDK 17 whose class library is used (default: that of `java` on PATH)\n"
    "  IBRIK_OVMF       the UEFI firmware, an OVMF.fd (default: the installed one)\n"
    "\n"
    "The exit status is the program's, or 1 if it could not be started, or 134 if the kernel failed.\n"
    "\n";

static int print_and_free(char *text) {
    bool is_printed = text && fputs(text, stdout) >= 0;
    free(text);
    return is_printed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int print_help(void) {
    fputs(introduction, stdout);
    run_request_print_options();
    fputs(explanation, stdout);
    return print_and_free(options_help());
}

// Otherwise the first file that we opened would be taken for a standard stream that the caller had closed.
static void occupy_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            require(open("/dev/null", O_RDONLY), "open /dev/null");
}

int main(int count, char **arguments) {
    occupy_standard_descriptors();
    if (count < 2)
        fail("a command is needed, as in `ibrik run Hello.java`; see `ibrik --help`");
    if (asks_for_help(arguments[1]) || !strcmp(arguments[1], "help"))
        return print_help();
    if (!strcmp(arguments[1], "--help=markdown"))
        return print_and_free(options_reference());
    if (!strcmp(arguments[1], "--version"))
        return puts("ibrik " IBRIK_VERSION) < 0;
    if (!strcmp(arguments[1], "report"))
        return report_command(count - 1, arguments + 1);
    if (!strcmp(arguments[1], "sweep"))
        return sweep_command(arguments + 2);
    if (!strcmp(arguments[1], "image"))
        return image_command(arguments + 2);
    if (!strcmp(arguments[1], "results"))
        return results_command(arguments + 2);
    if (strcmp(arguments[1], "run") != 0)
        fail("'%s' is not a command; to run a program, put `run` first, or see `ibrik --help`", arguments[1]);
    if (count == 2)
        fail("`run` needs a class, a jar or a source file; see `ibrik --help`");
    return asks_for_help(arguments[2]) ? print_help() : run_command(arguments + 2);
}
