#include "tools/sweep/child.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static _Noreturn void become(const Words *command, int output, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    dup2(require(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null"), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execv(command->items[0], command->items);
    fail("cannot start %s: %s", command->items[0], strerror(errno));
}

// False at the deadline. SIGCHLD is blocked, so none is lost between looking and waiting.
static bool await(pid_t child, int *status, const sigset_t *child_signal, double deadline) {
    while (require(waitpid(child, status, WNOHANG), "wait for a run") == 0) {
        double left = deadline - monotonic_seconds();
        if (left <= 0)
            return false;
        sigtimedwait(child_signal, NULL, &(struct timespec){(time_t)left, (long)(fmod(left, 1) * 1e9)});
    }
    return true;
}

Ending child_run(const Words *command, const char *output_path, unsigned timeout_seconds) {
    int output = open(output_path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        fail("cannot write %s: %s", output_path, strerror(errno));
    signal(SIGCHLD, SIG_DFL);
    double start = monotonic_seconds();
    pid_t parent = getpid(), child = require(fork(), "start a run");
    if (child == 0)
        become(command, output, parent);
    close(output);

    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    int status;
    bool has_timed_out = !await(child, &status, &child_signal, start + timeout_seconds);
    if (has_timed_out) {
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
    }
    sigprocmask(SIG_UNBLOCK, &child_signal, NULL);
    return (Ending){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), has_timed_out,
                    monotonic_seconds() - start};
}
