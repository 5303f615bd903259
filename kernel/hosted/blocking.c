// Long system calls, each on a Linux thread that ends with a device interrupt.
#include "kernel/hosted/port.h"
#include "kernel/panic.h"
#include "kernel/scheduler.h"

typedef struct {
    ListNode node;
    KernelThread *caller;
    void (*function)(void *argument);
    void *argument;
    atomic_bool is_done;
} Call;

static unsigned interrupt;
static SpinLock lock;
static List calls;

static void wake_callers(UNUSED void *argument) {
    spin_lock(&lock);
    for (ListNode *node = calls.first; node; node = node->next)
        scheduler_wake(CONTAINER_OF(node, Call, node)->caller);
    spin_unlock(&lock);
}

void hosted_initialize_blocking(void) {
    ASSERT(interrupt_allocate(&interrupt, wake_callers, NULL) == STATUS_OK);
}

static void *run_call(void *argument) {
    Call *call = argument;
    call->function(call->argument);
    call->is_done = true;
    hosted_raise_interrupt(interrupt);
    return NULL;
}

Status hosted_run_blocking(void (*function)(void *argument), void *argument) {
    Call call = {.caller = kernel_thread_current(), .function = function, .argument = argument};
    thread_defer_preemption(&call.caller->thread);
    spin_lock(&lock);
    list_append(&calls, &call.node);
    spin_unlock(&lock);

    pthread_t thread;
    Status status = hosted_create_thread(&thread, run_call, &call);
    if (status == STATUS_OK) {
        while (!call.is_done)
            scheduler_block(DEADLINE_NEVER);
        pthread_join(thread, NULL);
    }

    spin_lock(&lock);
    list_remove(&calls, &call.node);
    spin_unlock(&lock);
    thread_allow_preemption(&call.caller->thread);
    return status;
}
