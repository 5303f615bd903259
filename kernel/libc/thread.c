// POSIX threads, which are the kernel's. A pthread_t is the address of its Thread.
#include <setjmp.h>
#include <stdlib.h>

#include "kernel/files/stream.h"
#include "kernel/libc/exports.h"
#include "kernel/thread_storage.h"

#define DEFAULT_STACK_SIZE (8 * MIB)

// Within the 56 bytes of a pthread_attr_t.
typedef struct {
    size_t stack_size;
    bool is_detached;
} Attributes;

// A thread that pthread_create made.
typedef struct {
    ListNode node;
    Thread *thread;
    void *(*function)(void *);
    void *argument, *result;
    bool is_detached, has_ended;
    jmp_buf exit;
} Created;

static Mutex lock;
static Condition some_thread_ended;
static List created_threads;

static Created *find_created(const Thread *thread) {
    for (ListNode *node = created_threads.first; node != NULL; node = node->next)
        if (((Created *)node)->thread == thread)
            return (Created *)node;
    return NULL;
}

static void forget_if_finished(Created *created) {
    if (created->is_detached && created->has_ended) {
        list_remove(&created_threads, &created->node);
        thread_release(created->thread);
        free(created);
    }
}

static void run_created(void *argument) {
    Created *created = argument;
    if (_setjmp(created->exit) == 0)
        created->result = created->function(created->argument);
    thread_storage_release(); // before a join returns
    MUTEX_GUARD(&lock);
    created->has_ended = true;
    forget_if_finished(created);
    condition_broadcast(&some_thread_ended);
}

static int libc_pthread_attr_init(Attributes *attributes) {
    *attributes = (Attributes){DEFAULT_STACK_SIZE, false};
    return STATUS_OK;
}

static int libc_pthread_attr_setstacksize(Attributes *attributes, size_t size) {
    attributes->stack_size = size;
    return STATUS_OK;
}

static int libc_pthread_attr_setdetachstate(Attributes *attributes, int is_detached) {
    attributes->is_detached = is_detached;
    return STATUS_OK;
}

static int libc_pthread_create(Thread **thread, const Attributes *attributes, void *(*function)(void *),
                               void *argument) {
    Created *created = malloc(sizeof *created);
    if (created == NULL ||
        thread_create(thread, attributes == NULL ? DEFAULT_STACK_SIZE : attributes->stack_size, run_created,
                      created) != STATUS_OK) {
        free(created);
        return EAGAIN;
    }
    *created = (Created){.thread = *thread,
                         .function = function,
                         .argument = argument,
                         .is_detached = attributes != NULL && attributes->is_detached};
    MUTEX_GUARD(&lock);
    list_append(&created_threads, &created->node);
    thread_start(created->thread);
    return STATUS_OK;
}

static Status let_go(const Thread *thread, bool waits, void **result) {
    MUTEX_GUARD(&lock);
    Created *created = find_created(thread);
    if (created == NULL || created->is_detached)
        return EINVAL;
    while (waits && !created->has_ended)
        condition_wait(&some_thread_ended, &lock, DEADLINE_NEVER);
    if (result != NULL)
        *result = created->result;
    created->is_detached = true;
    forget_if_finished(created);
    return STATUS_OK;
}

static int libc_pthread_join(const Thread *thread, void **result) {
    return thread == thread_current() ? EDEADLK : let_go(thread, true, result);
}

static int libc_pthread_detach(const Thread *thread) {
    return let_go(thread, false, NULL);
}

static _Noreturn void libc_pthread_exit(void *result) {
    mutex_lock(&lock);
    Created *created = find_created(thread_current());
    mutex_unlock(&lock);
    if (created == NULL)
        libc_abort_with("pthread_exit on a thread that pthread_create did not make");
    created->result = result;
    _longjmp(created->exit, 1);
}

static Thread *libc_pthread_self(void) {
    return thread_current();
}

static int libc_pthread_equal(const Thread *first, const Thread *second) {
    return first == second;
}

// The JDK signals a thread only to end its wait for a channel, with a handler that does nothing.
static int libc_pthread_kill(Thread *thread, int number) {
    if (number != 0)
        stream_interrupt(thread);
    return STATUS_OK;
}

static int libc_sched_yield(void) {
    thread_yield();
    return 0;
}

static int libc_pthread_key_delete(StorageKey key) {
    thread_storage_delete_key(key);
    return STATUS_OK;
}

const Export thread_exports[] = {
    EXPORT(pthread_attr_init),
    EXPORT_AS(pthread_attr_destroy, pthread_attr_init),
    EXPORT(pthread_attr_setstacksize),
    EXPORT(pthread_attr_setdetachstate),
    EXPORT(pthread_create),
    EXPORT(pthread_join),
    EXPORT(pthread_detach),
    EXPORT(pthread_exit),
    EXPORT(pthread_self),
    EXPORT(pthread_equal),
    EXPORT(pthread_kill),
    EXPORT(sched_yield),
    BORROW_AS(pthread_key_create, thread_storage_create_key),
    BORROW_AS(__pthread_key_create, thread_storage_create_key),
    EXPORT(pthread_key_delete),
    BORROW_AS(pthread_getspecific, thread_storage_get),
    BORROW_AS(pthread_setspecific, thread_storage_set),
    {0},
};
