#include "tests/unit/threads.h"

#include "kernel/clock.h"
#include "kernel/panic.h"

static void run_member(void *argument) {
    ThreadGroup *group = argument;
    Thread *joiner = group->joiner;
    group->function(group->next_number++, group->argument);
    if (--group->running_count == 0)
        thread_unpark(joiner);
}

void group_start(ThreadGroup *group, unsigned count, void (*function)(unsigned, void *), void *argument) {
    *group = (ThreadGroup){function, argument, thread_current(), 0, count};
    for (unsigned i = 0; i < count; i++) {
        Thread *thread;
        ASSERT(thread_create(&thread, MIB, run_member, group) == STATUS_OK);
        thread_start(thread);
        thread_release(thread);
    }
}

void group_join(ThreadGroup *group) {
    while (group->running_count > 0)
        thread_park(DEADLINE_NEVER);
}

void group_run(unsigned count, void (*function)(unsigned, void *), void *argument) {
    ThreadGroup group;
    group_start(&group, count, function, argument);
    group_join(&group);
}

void test_nap(void) {
    thread_park(clock_monotonic() + MILLISECOND);
}
