#include "jvm/jdk/management/lock_graph.h"

#include "jvm/classfile/bytecode.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/monitor.h"

#include <stdlib.h>

static bool is_parked(const JavaThread *thread) {
    return thread->status == THREAD_PARKED || thread->status == THREAD_PARKED_TIMED;
}

Ref lock_graph_awaited(const JavaThread *thread) {
    return is_parked(thread) ? GET_REF(thread->object, Thread, parkBlocker) : thread->blocked_on;
}

Ref lock_graph_synchronizer_owner(Ref object) {
    if (!object_is_instance(object, LOADED_CLASS(AbstractOwnableSynchronizer)))
        return 0;
    return GET_REF(object, AbstractOwnableSynchronizer, exclusiveOwnerThread);
}

JavaThread *lock_graph_awaited_thread(const JavaThread *thread) {
    Ref lock = lock_graph_awaited(thread);
    if (is_parked(thread)) {
        Ref owner = lock_graph_synchronizer_owner(lock);
        return owner ? java_thread_of(owner) : NULL;
    }
    for (JavaThread *other = lock ? java_threads : NULL; other; other = other->next)
        if (other->blocked_on != lock && monitor_is_held_by(other, lock))
            return other;
    return NULL;
}

// Compilers guard a synchronized block with a handler that stores the exception, loads the lock and exits.
static bool releases_monitor(const Method *method, const ExceptionHandler *handler) {
    static const uint8_t opcodes[] = {JVM_OPC_astore, JVM_OPC_aload, JVM_OPC_monitorexit};
    uint32_t bci = handler->handler;
    for (size_t i = 0; i < COUNT_OF(opcodes); i++) {
        Bytecode bytecode;
        if (bci >= method->code.length || !bytecode_decode(method->code, bci, &bytecode) ||
            bytecode.opcode != opcodes[i])
            return false;
        bci += bytecode.length;
    }
    return true;
}

// Frames do not record their locks, which keeps locking quick, so this reads the number off the bytecode.
static size_t monitors_held_at(const Method *method, uint32_t bci) {
    size_t count = (method->access & JVM_ACC_SYNCHRONIZED) != 0;
    for (const ExceptionHandler *handler = method->handlers;
         handler && handler < method->handlers + method->handler_count; handler++)
        count += handler->start <= bci && bci < handler->end && releases_monitor(method, handler);
    return count;
}

// Entries are dealt out from the oldest frame, because the newest may still be waiting for its lock.
static const Ref *entry_after(const LockWalk *walk) {
    const LockStack *locks = &walk->thread->locks;
    size_t count = MIN(walk->older_entries, (size_t)(locks->top - locks->base));
    return count ? locks->base + count : locks->base;
}

LockWalk lock_walk_start(const JavaThread *thread) {
    LockWalk walk = {.stack = stack_walk_start(thread), .thread = thread};
    for (StackWalk stack = walk.stack; stack_walk_next(&stack);)
        walk.older_entries += monitors_held_at(stack.method, stack.bci);
    walk.first = walk.end = entry_after(&walk);
    return walk;
}

bool lock_walk_next(LockWalk *walk) {
    walk->end = walk->first;
    do {
        if (!stack_walk_next(&walk->stack))
            return false;
        walk->older_entries -= monitors_held_at(walk->stack.method, walk->stack.bci);
    } while (walk->stack.method->flags & METHOD_HIDDEN);
    walk->first = entry_after(walk);
    return true;
}

typedef struct Node {
    JavaThread *thread;
    struct Node *awaited;
    const struct Node *reached_from; // where the search that first came here began
} Node;

static int compare_nodes(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const Node *)first)->thread, b = (uintptr_t)((const Node *)second)->thread;
    return (a > b) - (a < b);
}

static void link_nodes(Node *nodes, size_t count, bool only_monitors) {
    qsort(nodes, count, sizeof *nodes, compare_nodes);
    for (Node *node = nodes; node < nodes + count; node++) {
        if (node->thread->status != THREAD_BLOCKED && (only_monitors || !is_parked(node->thread)))
            continue;
        Node key = {.thread = lock_graph_awaited_thread(node->thread)};
        node->awaited = bsearch(&key, nodes, count, sizeof *nodes, compare_nodes);
    }
}

// A thread waits for at most one other, so a search has found a cycle if it meets its own trail.
static void search_from(Node *start, DeadlockVisitor *visit, void *argument) {
    Node *node = start;
    for (; node && !node->reached_from; node = node->awaited)
        node->reached_from = start;
    if (!node || node->reached_from != start)
        return;
    const Node *member = node;
    do
        visit(argument, member->thread, member == node);
    while ((member = member->awaited) != node);
}

bool lock_graph_find_deadlocks(bool only_monitors, DeadlockVisitor *visit, void *argument) {
    size_t count = 0;
    for (const JavaThread *thread = java_threads; thread; thread = thread->next)
        count++;
    Node *nodes = calloc(count + 1, sizeof *nodes), *next = nodes;
    if (!nodes)
        return false;
    for (JavaThread *thread = java_threads; thread; thread = thread->next)
        next++->thread = thread;
    link_nodes(nodes, count, only_monitors);
    for (size_t i = 0; i < count; i++)
        search_from(&nodes[i], visit, argument);
    free(nodes);
    return true;
}
