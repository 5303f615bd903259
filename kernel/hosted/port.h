// Shared by the files of the hosted port, in which a core is a Linux thread and an interrupt is a signal.
#pragma once

#include <pthread.h>
#include <signal.h>

#include "kernel/hosted/hosted.h"

// Debuggers pass the first three on silently.
enum { SIGNAL_IPI = SIGURG, SIGNAL_TIMER = SIGALRM, SIGNAL_DEVICE = SIGIO, SIGNAL_FREEZE = SIGUSR2 };

// Reports a failure of Linux, with errno, and exits.
_Noreturn void hosted_fail(const char *what);

void hosted_start_first_cpu(void);
void hosted_initialize_memory(size_t size);
void hosted_install_signal_handlers(void);
// The signals that stand for interrupts.
sigset_t hosted_interrupt_signals(void);
// Raises a device interrupt, from any Linux thread or signal handler.
void hosted_raise_interrupt(unsigned number);
void hosted_signal_cpu(unsigned index, int signal_number);
void hosted_initialize_blocking(void);

// For the handler of SIGBUS: lets an access beyond the end of a mapped file go on, and reports it.
void hosted_replace_lost_page(const void *address);
// Makes the next such access a reported one again.
void hosted_put_back_lost_pages(void);
// As pthread_create, with interrupts blocked in the new thread.
int hosted_create_thread(pthread_t *thread, void *(*function)(void *), void *argument);

// ASan keeps state for each Linux thread, so a thread may not be switched out inside it.
bool hosted_may_switch_at(uintptr_t instruction);
// Where the addresses end that are free for virtual_reserve_below.
uintptr_t hosted_low_arena_end(void);
