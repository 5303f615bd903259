#include "kernel/signal.h"

#include <errno.h>
#include <signal.h>

#include "kernel/system.h"

enum { LAST_SIGNAL = 64, SIGNALLED_STATUS = 128 };

static SignalHandler handlers[LAST_SIGNAL + 1];

static bool is_signal(int number) {
    return number > 0 && number <= LAST_SIGNAL;
}

Status signal_set_handler(int number, SignalHandler handler, SignalHandler *previous) {
    if (!is_signal(number) || number == SIGKILL || number == SIGSTOP)
        return EINVAL;
    SignalHandler replaced = __atomic_exchange_n(&handlers[number], handler, __ATOMIC_SEQ_CST);
    if (previous != NULL)
        *previous = replaced;
    return STATUS_OK;
}

SignalHandler signal_handler(int number) {
    return is_signal(number) ? __atomic_load_n(&handlers[number], __ATOMIC_SEQ_CST) : SIGNAL_DEFAULT;
}

// There is no shell to continue a stopped machine, so the signals that would stop it do nothing.
static bool is_fatal_by_default(int number) {
    return number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
           number != SIGPIPE && (number < SIGSTOP || number > SIGTTOU);
}

Status signal_raise(int number) {
    if (!is_signal(number))
        return EINVAL;
    SignalHandler handler = signal_handler(number);
    if (handler == SIGNAL_DEFAULT && is_fatal_by_default(number))
        system_exit(SIGNALLED_STATUS + number);
    if (handler != SIGNAL_DEFAULT && handler != SIGNAL_IGNORE)
        handler(number);
    return STATUS_OK;
}
