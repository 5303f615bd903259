#include "jvm/threads/lazy_roots.h"

#include "kernel/cooperation.h"

// A thread's `visited_round` is the number of the last round that has visited it, or this.
#define BEING_VISITED UINT32_MAX

static uint32_t current_round;
static RootVisitor *round_visitor;
static JavaThread *cursor; // guarded by java_threads_lock

static bool claim(JavaThread *thread) {
    uint32_t seen = __atomic_load_n(&thread->visited_round, __ATOMIC_RELAXED);
    return seen != current_round && seen != BEING_VISITED &&
           __atomic_compare_exchange_n(&thread->visited_round, &seen, BEING_VISITED, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

static void visit(JavaThread *thread) {
    java_thread_visit_roots_as_they_are(thread, round_visitor);
    __atomic_store_n(&thread->visited_round, current_round, __ATOMIC_RELEASE); // partner: lazy_roots_settle
}

void lazy_roots_settle(const JavaThread *thread) {
    for (unsigned rounds = 0; __atomic_load_n(&thread->visited_round, __ATOMIC_ACQUIRE) != current_round;) {
        if (claim((JavaThread *)thread))
            visit((JavaThread *)thread);
        else
            cpu_relax(&rounds);
    }
}

// A pause takes every thread off its core, even one in native code.
static void settle_resumed(Thread *thread) {
    if (thread->guest)
        lazy_roots_settle(thread->guest);
}

void lazy_roots_begin(RootVisitor *visitor) {
    current_round = (current_round + 1) % BEING_VISITED;
    round_visitor = visitor;
    cursor = java_threads;
    thread_resume_hook = settle_resumed;
}

// A thread cannot leave the list while it is being visited.
bool lazy_roots_visit_next(void) {
    spin_lock(&java_threads_lock);
    JavaThread *thread = cursor;
    bool is_claimed = thread && claim(thread);
    cursor = thread ? thread->next : NULL;
    spin_unlock(&java_threads_lock);
    if (is_claimed)
        visit(thread);
    return thread != NULL;
}

void lazy_roots_note_listed(JavaThread *thread) {
    thread->visited_round = current_round;
}

void lazy_roots_note_unlisted(JavaThread *thread) {
    lazy_roots_settle(thread);
    if (cursor == thread)
        cursor = thread->next;
}
