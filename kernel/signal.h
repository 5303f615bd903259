// Signals, with the numbers of <signal.h>. Nothing is interrupted to run a handler: it runs on the thread
// that raises the signal, which for Ctrl-C is the console driver's. Not for interrupt handlers.
#pragma once

#include "kernel/base.h"

typedef void (*SignalHandler)(int number);
// The values of SIG_DFL and SIG_IGN.
#define SIGNAL_DEFAULT ((SignalHandler)0)
#define SIGNAL_IGNORE ((SignalHandler)1)

// Fails with EINVAL for SIGKILL, SIGSTOP and numbers that name no signal. `previous` may be NULL.
Status signal_set_handler(int number, SignalHandler handler, SignalHandler *previous);
SignalHandler signal_handler(int number);
// Without a handler, a signal that ends a Linux process exits with status 128 + `number`.
Status signal_raise(int number);
