#include "jvm/threads/control.h"

#include "jvm/linker/well_known.h"
#include "jvm/runtime/exceptions.h"
#include "kernel/fault.h"
#include "kernel/files/pager.h"

static void force_poll(JavaThread *thread) {
    thread->stack_limit = 0;
    thread->native_stack_limit = UINTPTR_MAX;
}

static void note_lost_page(void) {
    JavaThread *thread = java_thread_current();
    if (thread) {
        thread->has_touched_lost_page = true;
        force_poll(thread);
    }
}

void control_start(void) {
    fault_on_lost_page(note_lost_page);
}

static void throw_for_lost_page(JavaThread *thread) {
    thread->has_touched_lost_page = false;
    pager_guard_ends();
    THROW(thread, InternalError, "a fault occurred in an unsafe memory access operation");
}

// Requests change only in a stopped world, so their target reads them without a lock.
static void alert(JavaThread *target) {
    force_poll(target);
    thread_unpark(target->kernel_thread);
}

void control_stop(JavaThread *thread, Handle target, Handle throwable) {
    cpu_stop_world();
    JavaThread *stopped = java_thread_of(*target);
    if (stopped) {
        stopped->stop_request = *throwable;
        KNOWN_FIELD(bool, *target, Thread, interrupted) |= stopped != thread; // ends its wait
        alert(stopped);
    }
    cpu_resume_world();
    control_serve(thread);
}

void control_set_suspended(JavaThread *thread, Handle target, bool is_suspended) {
    cpu_stop_world();
    JavaThread *changed = java_thread_of(*target);
    if (changed) {
        changed->is_suspended = is_suspended;
        alert(changed);
    }
    cpu_resume_world();
    control_serve(thread);
}

void control_wait_while_suspended(const JavaThread *thread) {
    while (thread->is_suspended)
        thread_park(DEADLINE_NEVER);
}

void control_serve(JavaThread *thread) {
    control_wait_while_suspended(thread);
    if (thread->has_touched_lost_page)
        throw_for_lost_page(thread);
    if (thread->stop_request)
        thread->exception = thread->stop_request;
    thread->stop_request = 0;
}
