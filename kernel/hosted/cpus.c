// Cores as Linux threads, each with a POSIX timer and a stack for signals. Halting is a futex wait.
#include <asm/prctl.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "kernel/clock.h"
#include "kernel/hosted/port.h"
#include "kernel/machine.h"
#include "kernel/scheduler.h"

#define SIGNAL_STACK_SIZE (256 * KIB)

static struct {
    pid_t thread_id;
    timer_t timer;
} cpus[CPU_LIMIT];

static pid_t process_id;
static uint64_t start_time;

static uint64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

uint64_t clock_monotonic(void) {
    return read_clock(CLOCK_MONOTONIC) - start_time;
}

uint64_t clock_wall(void) {
    return read_clock(CLOCK_REALTIME);
}

void machine_arm_timer(uint64_t deadline) {
    uint64_t time = start_time + MIN(deadline, INT64_MAX / 2);
    struct itimerspec setting = {.it_value = {(time_t)(time / SECOND), (long)(time % SECOND)}};
    timer_settime(cpus[cpu_current()->index].timer, TIMER_ABSTIME, &setting, NULL);
}

static void become_cpu(Core *core) {
    unsigned index = core->cpu.index;
    cpus[index].thread_id = gettid();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGNAL_TIMER};
    event._sigev_un._tid = cpus[index].thread_id;
    stack_t stack = {.ss_size = SIGNAL_STACK_SIZE};
    stack.ss_sp = mmap(NULL, stack.ss_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigset_t interrupts = hosted_interrupt_signals();
    if (syscall(SYS_arch_prctl, ARCH_SET_GS, core) != 0 || stack.ss_sp == MAP_FAILED ||
        sigaltstack(&stack, NULL) != 0 || timer_create(CLOCK_MONOTONIC, &event, &cpus[index].timer) != 0 ||
        sigprocmask(SIG_UNBLOCK, &interrupts, NULL) != 0)
        hosted_fail("cannot set up a CPU");
    core_add(core);
}

void hosted_start_first_cpu(void) {
    process_id = getpid();
    start_time = read_clock(CLOCK_MONOTONIC);
    become_cpu(core_prepare());
}

static void *run_cpu(void *core) {
    become_cpu(core);
    scheduler_run();
}

// A new Linux thread inherits its creator's GS base, so it must take no signal until it has set its own.
int hosted_create_thread(pthread_t *thread, void *(*function)(void *), void *argument) {
    sigset_t interrupts = hosted_interrupt_signals(), previous;
    pthread_sigmask(SIG_BLOCK, &interrupts, &previous);
    int error = pthread_create(thread, NULL, function, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

void machine_start_cpus(void) {
    for (unsigned index = 1; index < hosted_options.cpu_count; index++) {
        pthread_t thread;
        errno = hosted_create_thread(&thread, run_cpu, core_prepare());
        if (errno != 0)
            hosted_fail("cannot start a CPU");
        while (cpu_count() == index)
            sched_yield();
    }
}

void hosted_signal_cpu(unsigned index, int signal_number) {
    tgkill(process_id, cpus[index].thread_id, signal_number);
}

void machine_interrupt_cpu(unsigned index) {
    hosted_signal_cpu(index, SIGNAL_IPI);
}

void machine_freeze_other_cpus(void) {
    for (unsigned index = 0; index < cpu_count(); index++)
        if (index != cpu_current()->index)
            hosted_signal_cpu(index, SIGNAL_FREEZE);
}

void machine_halt(const volatile uint32_t *woken) {
    syscall(SYS_futex, woken, FUTEX_WAIT_PRIVATE, 0, NULL);
}

void machine_wake_cpu(UNUSED unsigned index, const volatile uint32_t *woken) {
    syscall(SYS_futex, woken, FUTEX_WAKE_PRIVATE, 1);
}

// Linux does the TLB shootdowns.
void machine_begin_wait(void) {}
void machine_end_wait(void) {}

void machine_pause(void) {
    __builtin_ia32_pause();
}
