#include "jvm/threads/control.h"

#include "jvm/linker/well_known.h"

// Requests change only in a stopped world, so their target reads them without a lock.
static void alert(JavaThread *target) {
    target->stack_limit = 0;
    target->native_stack_limit = UINTPTR_MAX;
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

void control_serve(JavaThread *thread) {
    while (thread->is_suspended)
        thread_park(DEADLINE_NEVER);
    if (thread->stop_request)
        thread->exception = thread->stop_request;
    thread->stop_request = 0;
}
