// Pages that are supplied when first touched, such as those of a mapped file.
#pragma once

#include "kernel/panic.h"
#include "kernel/virtual.h"

typedef struct FaultRange {
    void *start; // within a reservation
    size_t size;
    // Runs on the faulting thread's stack with preemption deferred. The thread may be anywhere, even between
    // safepoints or in a stopped world, so this must not block: it may take spin locks, allocate, edit page
    // tables and call interrupt_wait_until. Several cores may fault on one page at once. Returns true to
    // retry the access, and false if the access is invalid.
    bool (*handle)(struct FaultRange *range, void *address, bool is_write);
    struct FaultRange *next;
} FaultRange;

// The caller owns the record, and keeps it until it has unregistered it.
void fault_register(FaultRange *range);
void fault_unregister(FaultRange *range);

// Asked, in the exception handler itself, about a fault in the page at address zero. Returns the address at
// which the code is to continue, or zero if the access is invalid.
void fault_on_null(uintptr_t (*detour)(uintptr_t pc));

// Where Linux would send SIGBUS: the current thread has touched a page that its mapped file cannot give.
// The listener runs within that access, and may only leave a note for the thread.
void fault_on_lost_page(void (*listener)(void));
void fault_report_lost_page(void);

// For the ports, from the exception or signal handler. `registers` is as the fault left them. Returns the
// address at which the thread is to continue.
uintptr_t fault_divert(Registers registers, void *address, bool is_write);
