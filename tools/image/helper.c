#include "tools/image/helper.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_NOT_FOUND = 127, OPEN_FOLDER_LIMIT = 16 };

// Zero in the child, which does not outlive its parent.
static pid_t fork_dependent(void) {
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = require(fork(), "start a process");
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

// Debian keeps sfdisk and mkfs.fat off a user's PATH, although they need no rights to work on a file.
static _Noreturn void become(const Helper *helper, const char *const *command, int input, int output) {
    static const char *const unwanted[] = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS",
                                           "JDK_JAVAC_OPTIONS", "CLASSPATH"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++)
        unsetenv(unwanted[i]);
    setenv("PATH", text_format("%s:/usr/sbin:/sbin", getenv("PATH") ?: "/usr/bin"), true);
    setenv("LC_ALL", "C.UTF-8", true);
    setenv("TZ", "UTC", true); // FAT's times have no zone, and the kernel takes them for UTC
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setsid(); // with a terminal, mtools asks questions
    if (helper->folder)
        require(chdir(helper->folder), "enter a temporary folder");
    execvp(command[0], (char *const *)command);
    if (errno != ENOENT)
        fail("cannot start it: %s", strerror(errno));
    _exit(STATUS_NOT_FOUND);
}

void helper_try(Helper *helper, const char *const *command) {
    int input = memory_file_create("input"), output = memory_file_create("output"), status;
    if (helper->input)
        require(pwrite(input, helper->input, strlen(helper->input), 0), "write to a file in memory");
    pid_t child = fork_dependent();
    if (child == 0)
        become(helper, command, input, output);
    require(waitpid(child, &status, 0), "wait for a process");
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_FOUND)
        fail("%s is missing: install it (Debian package %s)", command[0], helper->package);
    helper->has_failed = status != 0;
    size_t size;
    if (read_whole_file(descriptor_path(output), &helper->output, &size) != STATUS_OK)
        fail("cannot read the output of %s", command[0]);
    if (size > 0 && helper->output[size - 1] == '\n')
        helper->output[size - 1] = '\0';
    close(input);
    close(output);
}

char *helper_run(Helper helper, const char *step, const char *const *command) {
    helper_try(&helper, command);
    if (helper.has_failed)
        fail("cannot %s. %s says:\n%s", step, basename(command[0]), helper.output);
    return helper.output;
}

static int remove_entry(const char *path, UNUSED const struct stat *attributes, UNUSED int type,
                        UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

// Passes signals on to the child, and then ends as that did.
static _Noreturn void remove_after(pid_t child, const char *folder, const sigset_t *held) {
    int status, number;
    while (waitpid(child, &status, WNOHANG) == 0)
        if (sigwait(held, &number) == 0 && number != SIGCHLD)
            kill(child, number);
    while (wait(NULL) > 0) // for the helpers that the child has left behind, which may still be writing
        continue;
    nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

char *scratch_create(const char *parent) {
    static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&held, awaited[i]);
    sigprocmask(SIG_BLOCK, &held, &before);

    parent = parent ?: getenv("TMPDIR") ?: P_tmpdir;
    char *folder = text_format("%s/.ibrik-XXXXXX", *parent ? parent : P_tmpdir);
    if (!mkdtemp(folder) || !(folder = realpath(folder, NULL)))
        fail("cannot write in %s: %s", parent, strerror(errno));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t child = fork_dependent();
    if (child != 0)
        remove_after(child, folder, &held);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return folder;
}

void write_text_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
}
