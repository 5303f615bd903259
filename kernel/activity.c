#include "kernel/activity.h"

#include "kernel/core.h"

const Thread *activity_thread(unsigned cpu) {
    Core *core = core_at(cpu);
    if (core != core_current())
        return core->stopped_thread ? &core->stopped_thread->thread : NULL;
    SPIN_GUARD(&core->queue_lock);
    const ListNode *next = core->preempted_threads.last ?: core->woken_threads.first;
    return next ? &CONTAINER_OF(next, KernelThread, queue_node)->thread : NULL;
}

uint64_t activity_idle_time(unsigned cpu) {
    return thread_cpu_time(&core_at(cpu)->idle.thread);
}

bool activity_is_collector(const Thread *thread) {
    return ((const KernelThread *)thread)->is_collector;
}
