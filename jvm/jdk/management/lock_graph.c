#include "jvm/jdk/management/lock_graph.h"

#include "jvm/linker/subtype.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/lazy_roots.h"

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

// A thread keeps its record of a monitor that it has given up to wait on.
bool lock_graph_find_owners(AddressMap *owners) {
    *owners = (AddressMap){0};
    for (JavaThread *thread = java_threads; thread; thread = thread->next) {
        lazy_roots_settle(thread);
        for (const LockRecord *record = thread->locks.base; record < thread->locks.top; record++)
            if (record->object && record->object != thread->blocked_on &&
                !address_map_put(owners, ref_object(record->object), thread))
                return false;
    }
    return true;
}

JavaThread *lock_graph_awaited_thread(const AddressMap *owners, const JavaThread *thread) {
    Ref lock = lock_graph_awaited(thread);
    if (!is_parked(thread))
        return address_map_get(owners, ref_object(lock));
    Ref owner = lock_graph_synchronizer_owner(lock);
    return owner ? java_thread_of(owner) : NULL;
}

LockWalk lock_walk_start(const JavaThread *thread) {
    lazy_roots_settle(thread);
    return (LockWalk){stack_walk_start(thread), thread->locks.top, thread->locks.top, thread};
}

bool lock_walk_next(LockWalk *walk) {
    walk->end = walk->first;
    if (!stack_walk_next(&walk->stack))
        return false;
    while (walk->first > walk->thread->locks.base &&
           stack_walk_took_lock(&walk->stack, walk->first[-1].frame))
        walk->first--;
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

static void link_nodes(Node *nodes, size_t count, const AddressMap *owners, bool only_monitors) {
    qsort(nodes, count, sizeof *nodes, compare_nodes);
    for (Node *node = nodes; node < nodes + count; node++) {
        if (node->thread->status != THREAD_BLOCKED && (only_monitors || !is_parked(node->thread)))
            continue;
        Node key = {.thread = lock_graph_awaited_thread(owners, node->thread)};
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
        visit(argument, member->thread, member->awaited->thread, member == node);
    while ((member = member->awaited) != node);
}

bool lock_graph_find_deadlocks(bool only_monitors, DeadlockVisitor *visit, void *argument) {
    size_t count = 0;
    for (const JavaThread *thread = java_threads; thread; thread = thread->next)
        count++;
    AddressMap owners;
    Node *nodes = lock_graph_find_owners(&owners) ? calloc(count + 1, sizeof *nodes) : NULL, *next = nodes;
    bool has_memory = nodes != NULL;
    if (has_memory) {
        for (JavaThread *thread = java_threads; thread; thread = thread->next)
            next++->thread = thread;
        link_nodes(nodes, count, &owners, only_monitors);
        for (size_t i = 0; i < count; i++)
            search_from(&nodes[i], visit, argument);
    }
    free(nodes);
    address_map_destroy(&owners);
    return has_memory;
}
