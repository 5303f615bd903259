// Signals as interrupts and exceptions. Like those, they run on a stack of their own, one at a time.
#include <errno.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "kernel/clock.h"
#include "kernel/core.h"
#include "kernel/events.h"
#include "kernel/fault.h"
#include "kernel/hosted/port.h"

#define PREEMPTION_RETRY_TIME (20 * MICROSECOND)
enum { TRAP_PAGE_FAULT = 14, PAGE_FAULT_WRITE = 2 };

static const int interrupt_signals[] = {SIGNAL_IPI, SIGNAL_TIMER, SIGNAL_DEVICE};
static const int exception_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
static const int forwarded_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static atomic_uint raised_interrupts;

static struct {
    void (*deliver)(int signal_number);
    unsigned interrupt;
    atomic_uint pending;
} forwarding;

sigset_t hosted_interrupt_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(interrupt_signals); i++)
        sigaddset(&set, interrupt_signals[i]);
    return set;
}

void hosted_raise_interrupt(unsigned number) {
    raised_interrupts |= 1U << number;
    hosted_signal_cpu(HOUSEKEEPING_CPU, SIGNAL_DEVICE);
}

static void dispatch(int signal_number) {
    if (signal_number == SIGNAL_TIMER) {
        core_timer_expired();
    } else if (signal_number == SIGNAL_IPI) {
        events_count(&core_current()->counters.interprocessor_interrupts, "IPI");
        core_take_interrupt();
    } else {
        for (unsigned numbers = atomic_exchange(&raised_interrupts, 0); numbers; numbers &= numbers - 1)
            interrupt_arrived(__builtin_ctz(numbers));
    }
}

static void on_interrupt(int signal_number, UNUSED siginfo_t *information, void *context) {
    greg_t *instruction = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    int saved_errno = errno;
    dispatch(signal_number);
    if (core_should_preempt()) {
        if (hosted_may_switch_at(*instruction))
            *instruction = (greg_t)core_divert((Diversion){.registers.instruction = *instruction});
        else
            core_interrupt_by(core_current(), clock_monotonic() + PREEMPTION_RETRY_TIME);
    }
    errno = saved_errno;
}

static void on_exception(int signal_number, siginfo_t *information, void *context) {
    if (signal_number == SIGBUS && information->si_code == BUS_ADRERR) {
        hosted_replace_lost_page(information->si_addr);
        return;
    }
    greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
    Registers registers = {saved[REG_RIP], saved[REG_RSP], saved[REG_RBP]};
    if (signal_number != SIGSEGV || saved[REG_TRAPNO] != TRAP_PAGE_FAULT)
        panic_at(registers, "SIG%s, processor exception %lld", sigabbrev_np(signal_number),
                 saved[REG_TRAPNO]);
    saved[REG_RIP] = (greg_t)fault_divert(registers, information->si_addr, saved[REG_ERR] & PAGE_FAULT_WRITE);
}

static void on_freeze(UNUSED int signal_number, UNUSED siginfo_t *information, UNUSED void *context) {
    for (;;)
        pause();
}

static void on_forwarded(int signal_number, UNUSED siginfo_t *information, UNUSED void *context) {
    forwarding.pending |= 1U << signal_number;
    hosted_raise_interrupt(forwarding.interrupt);
}

static void install(const int *signals, size_t count, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    action.sa_mask = hosted_interrupt_signals();
    for (size_t i = 0; i < count; i++)
        sigaction(signals[i], &action, NULL);
}

void hosted_install_signal_handlers(void) {
    install(interrupt_signals, COUNT_OF(interrupt_signals), on_interrupt);
    install(exception_signals, COUNT_OF(exception_signals), on_exception);
    install(&(int){SIGNAL_FREEZE}, 1, on_freeze);
    signal(SIGPIPE, SIG_IGN);
}

static void deliver_forwarded(UNUSED void *argument) {
    for (unsigned numbers = atomic_exchange(&forwarding.pending, 0); numbers; numbers &= numbers - 1)
        forwarding.deliver(__builtin_ctz(numbers));
}

void hosted_forward_signals(void (*deliver)(int signal_number)) {
    forwarding.deliver = deliver;
    ASSERT(interrupt_allocate(&forwarding.interrupt, deliver_forwarded, NULL) == STATUS_OK);
    install(forwarded_signals, COUNT_OF(forwarded_signals), on_forwarded);
}
