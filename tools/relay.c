// One thread serves each source that can block: the machine's frames, standard input, and signals.
#include "tools/relay.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drivers/launcher_protocol.h"
#include "kernel/system.h"

enum { SIGNAL_SECONDS = 10, NO_STATUS = -1 };

static const Machine *machine;
static unsigned boot_time_limit;
static sigset_t held_signals;
static sem_t input_requests;
static _Atomic bool is_ready, will_restart, was_asked_to_end;
static _Atomic int waiting_status = NO_STATUS;
static _Atomic int unanswered_signal, imposed_status = NO_STATUS;

// A failure means that QEMU has gone, which the main thread finds out for itself.
static void send_frame(FrameKind kind, uint32_t value, const void *payload, size_t size) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    FrameHeader header = {kind, size, value};
    pthread_mutex_lock(&mutex);
    write_fully(machine->channel, &header, sizeof header);
    write_fully(machine->channel, payload, size);
    pthread_mutex_unlock(&mutex);
}

static void *serve_input(void *argument UNUSED) {
    static char bytes[FRAME_PAYLOAD_LIMIT];
    for (;;) {
        TEMP_FAILURE_RETRY(sem_wait(&input_requests));
        ssize_t count = TEMP_FAILURE_RETRY(read(STDIN_FILENO, bytes, sizeof bytes));
        send_frame(FRAME_INPUT, count < 0 ? errno : STATUS_OK, bytes, MAX(count, 0));
    }
    return NULL;
}

// The main thread may be stuck writing to a full pipe, so this does not wait for it.
static _Noreturn void abandon_machine(int status) {
    imposed_status = status;
    qemu_stop(machine);
    _exit(status);
}

static _Noreturn void time_out(void) {
    if (is_ready)
        abandon_machine(128 + unanswered_signal);
    qemu_print_serial_log(machine);
    qemu_print_own_log(machine);
    fprintf(stderr, "ibrik: the kernel did not start within %u seconds\n", boot_time_limit);
    abandon_machine(EXIT_FAILURE);
}

// A sweep would only go on to its next run, so it is ended as by a power cut.
static void forward_signal(int number) {
    was_asked_to_end |= number != SIGQUIT;
    if (waiting_status != NO_STATUS)
        abandon_machine(waiting_status);
    if (!is_ready || will_restart)
        abandon_machine(128 + number);
    if (atomic_exchange(&unanswered_signal, number) == 0)
        alarm(SIGNAL_SECONDS);
    send_frame(FRAME_SIGNAL, number, NULL, 0);
}

static void suspend(void) {
    kill(machine->process, SIGSTOP);
    raise(SIGSTOP);
    kill(machine->process, SIGCONT);
    if (!is_ready)
        alarm(boot_time_limit);
}

static void *serve_signals(void *argument UNUSED) {
    for (int number; sigwait(&held_signals, &number) == 0;) {
        if (number == SIGTSTP)
            suspend();
        else if (number != SIGALRM)
            forward_signal(number);
        else if (!is_ready || unanswered_signal)
            time_out();
    }
    return NULL;
}

// Like `java`, the command leaves alone a signal that it was told to ignore, as by nohup.
void relay_hold_signals(void) {
    static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP};
    sigemptyset(&held_signals);
    sigaddset(&held_signals, SIGALRM);
    for (size_t i = 0; i < COUNT_OF(forwarded); i++) {
        struct sigaction action;
        if (sigaction(forwarded[i], NULL, &action) == 0 &&
            (action.sa_handler != SIG_IGN || forwarded[i] == SIGQUIT))
            sigaddset(&held_signals, forwarded[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
}

// As on HotSpot, a closed pipe does not end the program: its writes fail.
static void write_output(bool is_error, const void *bytes, size_t size) {
    static bool has_failed[2];
    Status status = write_fully(is_error ? STDERR_FILENO : STDOUT_FILENO, bytes, size);
    if (status != STATUS_OK && !has_failed[is_error]) {
        has_failed[is_error] = true;
        send_frame(is_error ? FRAME_ERROR_FAILED : FRAME_OUTPUT_FAILED, status, NULL, 0);
    }
}

static void report_available_input(void) {
    int count = 0;
    ioctl(STDIN_FILENO, FIONREAD, &count);
    send_frame(FRAME_AVAILABLE, MAX(count, 0), NULL, 0);
}

// The guest is not trusted: the payload's buffer holds whatever size a header can give.
static int serve_frames(FILE *channel) {
    static char payload[UINT16_MAX];
    FrameHeader header;
    while (fread(&header, sizeof header, 1, channel) == 1 &&
           fread(payload, 1, header.payload_size, channel) == header.payload_size) {
        switch (header.kind) {
        case FRAME_READY:
            if (atomic_exchange(&is_ready, true) && !atomic_exchange(&will_restart, false))
                return NO_STATUS;
            break;
        case FRAME_RESTART: will_restart = true; break;
        case FRAME_WAITING:
            waiting_status = (uint8_t)header.value;
            if (was_asked_to_end)
                return waiting_status;
            break;
        case FRAME_OUTPUT: write_output(header.value == STDERR_FILENO, payload, header.payload_size); break;
        case FRAME_ASK_INPUT: sem_post(&input_requests); break;
        case FRAME_ASK_AVAILABLE: report_available_input(); break;
        case FRAME_SIGNAL_RECEIVED: unanswered_signal = 0; break;
        case FRAME_EXIT: return (uint8_t)header.value;
        default: return NO_STATUS;
        }
    }
    return waiting_status; // the user may have closed the window
}

static int explain_silent_end(int wait_status) {
    if (qemu_print_serial_log(machine))
        return EXIT_STATUS_PANIC;
    if (qemu_print_own_log(machine) && !is_ready)
        fail("QEMU could not run the machine");
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGKILL)
        fprintf(stderr, "ibrik: QEMU crashed: %s\n", strsignal(WTERMSIG(wait_status)));
    else
        fputs("ibrik: the machine was reset or stopped before the program ended\n", stderr);
    return EXIT_STATUS_PANIC;
}

static void start_thread(void *(*function)(void *)) {
    pthread_t thread;
    Status status = pthread_create(&thread, NULL, function, NULL);
    if (status != STATUS_OK)
        fail("cannot start a thread: %s", strerror(status));
}

int relay_until_exit(const Machine *started, unsigned boot_seconds) {
    machine = started;
    boot_time_limit = boot_seconds;
    sem_init(&input_requests, 0, 0);
    start_thread(serve_input);
    start_thread(serve_signals);
    alarm(boot_time_limit);
    int status = serve_frames(fdopen(machine->channel, "r"));
    int wait_status = qemu_stop(machine);
    if (imposed_status != NO_STATUS)
        return imposed_status;
    return status == NO_STATUS ? explain_silent_end(wait_status) : status;
}
