#include "jvm/threads/lifecycle.h"

#include "jvm/classfile/names.h"
#include "jvm/linker/members.h"
#include "jvm/linker/well_known.h"
#include "jvm/measuring/timeline.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/java_stack.h"
#include "jvm/threads/monitor.h"
#include "jvm/threads/parking.h"
#include "kernel/system.h"

#include <stdlib.h>
#include <string.h>

enum { NORMAL_PRIORITY = 5, SERVICE_PRIORITY = 9 };

static const Ref *system_group, *main_group;
static Thread *last_thread_waiter; // guarded by java_threads_lock

static void connect(JavaThread *thread, Ref object, bool is_daemon) {
    thread->object = object;
    thread->is_daemon = is_daemon;
    java_thread_set_status(thread, THREAD_RUNNABLE);
    SPIN_GUARD(&java_threads_lock);
    KNOWN_FIELD(JavaThread *volatile, object, Thread, eetop) = thread;
    java_thread_counts.started++;
    java_thread_counts.live++;
    java_thread_counts.daemons += is_daemon;
    java_thread_counts.peak = MAX(java_thread_counts.peak, java_thread_counts.live);
}

static uint64_t user_thread_count(void) {
    return java_thread_counts.live - java_thread_counts.daemons;
}

static void disconnect(JavaThread *thread) {
    java_thread_set_status(thread, THREAD_TERMINATED);
    SPIN_GUARD(&java_threads_lock);
    parking_disconnect(thread);
    thread->object = 0;
    java_thread_counts.live--;
    java_thread_counts.daemons -= thread->is_daemon;
    if (last_thread_waiter && user_thread_count() <= 1)
        thread_unpark(last_thread_waiter);
}

void java_thread_await_others(bool is_counted) {
    spin_lock(&java_threads_lock);
    last_thread_waiter = thread_current();
    while (user_thread_count() > is_counted) {
        spin_unlock(&java_threads_lock);
        thread_park(DEADLINE_NEVER);
        spin_lock(&java_threads_lock);
    }
    spin_unlock(&java_threads_lock);
}

static void report_uncaught(JavaThread *thread) {
    CALL(thread, LOADED_METHOD(Thread, dispatchUncaughtException), value_ref(thread->object),
         value_ref(exception_take(thread)));
    if (!thread->exception)
        return;
    const Class *class = ref_class(exception_take(thread));
    Name class_name = names_class(class);
    char *name = string_to_utf8(thread, GET_REF(thread->object, Thread, name));
    system_print(2, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                 class_name.text, name ? name : "");
    free(name);
    thread->exception = 0;
}

void java_thread_finish(JavaThread *thread) {
    HANDLE_SCOPE(thread);
    Handle object = handle_new(thread, thread->object);
    if (thread->exception)
        report_uncaught(thread);
    CALL(thread, LOADED_METHOD(Thread, exit), value_ref(*object));
    thread->exception = 0;
    monitor_exit_all(thread);
    // Thread.join waits on the thread's own monitor. With no lock held, entering it needs no memory.
    monitor_enter(thread, object);
    disconnect(thread);
    monitor_notify(thread, *object, true);
    monitor_exit(thread, *object);
}

static void call_run(JavaThread *thread) {
    Method *run = class_select_method(ref_class(thread->object), LOADED_METHOD(Thread, run));
    CALL(thread, run, value_ref(thread->object));
}

static JavaThread *watched_parent;
static void (*death_listener)(JavaThread *child);

void java_thread_watch_children(JavaThread *parent, void (*listener)(JavaThread *child)) {
    death_listener = listener;
    __atomic_store_n(&watched_parent, parent, __ATOMIC_RELAXED);
}

static void call_run_watched(JavaThread *thread) {
    call_run(thread);
    if (thread->exception)
        death_listener(thread);
}

static void run_thread(void *argument) {
    JavaThread *thread = argument;
    java_thread_enter(thread);
    timeline_name_thread(thread);
    thread->body(thread);
    java_thread_finish(thread);
    java_thread_leave(thread);
}

// The threads that serve references, cleaners, signals and notifications stay off isolated cores.
static bool is_housekeeper(Ref object, void (*body)(JavaThread *)) {
    const char *name = ref_class(object)->name->text;
    return body != call_run || strstr(name, "java/lang/ref/") == name ||
           strcmp(name, "jdk/internal/misc/InnocuousThread") == 0;
}

static void start(JavaThread *thread, Handle object, size_t wanted_stack_size, void (*body)(JavaThread *)) {
    size_t stack_size = java_thread_stack_size(wanted_stack_size);
    JavaThread *started = java_thread_create(stack_size);
    Thread *kernel_thread;
    if (!started || thread_create(&kernel_thread, java_stack_native_size(stack_size), run_thread, started)) {
        if (started)
            java_thread_destroy(started);
        THROW(thread, OutOfMemoryError,
              "unable to create native thread: possibly out of memory or process/resource limits reached");
        return;
    }
    started->kernel_thread = kernel_thread;
    started->body = body;
    connect(started, *object, KNOWN_FIELD(bool, *object, Thread, daemon));
    if (is_housekeeper(*object, body))
        thread_pin(kernel_thread);
    thread_start(kernel_thread);
    thread_release(kernel_thread);
}

void java_thread_start(JavaThread *thread, Handle thread_object, size_t stack_size) {
    bool is_watched = thread == __atomic_load_n(&watched_parent, __ATOMIC_RELAXED);
    if (java_thread_of(*thread_object))
        THROW(thread, IllegalThreadStateException, NULL);
    else
        start(thread, thread_object, stack_size, is_watched ? call_run_watched : call_run);
}

static bool construct(JavaThread *thread, Handle object, Handle group, const char *name, bool is_daemon) {
    Ref text = string_from_utf8(thread, name);
    if (!name)
        CALL(thread, LOADED_METHOD(Thread, construct_numbered), value_ref(*object), value_ref(*group),
             value_ref(0));
    else if (text)
        CALL(thread, LOADED_METHOD(Thread, construct), value_ref(*object), value_ref(*group),
             value_ref(text));
    if (thread->exception)
        return false;
    KNOWN_FIELD(bool, *object, Thread, daemon) = is_daemon;
    if (java_thread_counts.started > 1) // System.initPhase1 adds the main thread
        CALL(thread, LOADED_METHOD(ThreadGroup, add), value_ref(*group), value_ref(*object));
    return !thread->exception;
}

void java_thread_start_service(JavaThread *thread, const char *name, void (*function)(JavaThread *)) {
    HANDLE_SCOPE(thread);
    Handle object = handle_new(thread, KNOWN_INSTANCE(thread, Thread));
    if (!*object || !construct(thread, object, system_group, name, true))
        return;
    KNOWN_FIELD(int32_t, *object, Thread, priority) = SERVICE_PRIORITY;
    start(thread, object, 0, function);
}

// The constructor copies from the current thread, which is already the one that it is constructing.
bool java_thread_adopt(JavaThread *thread, const char *name, Handle group, bool is_daemon) {
    HANDLE_SCOPE(thread);
    Handle object = handle_new(thread, KNOWN_INSTANCE(thread, Thread));
    if (!*object)
        return false;
    KNOWN_FIELD(int32_t, *object, Thread, priority) = NORMAL_PRIORITY;
    connect(thread, *object, is_daemon);
    if (construct(thread, object, group ? group : main_group, name, is_daemon)) {
        timeline_name_thread(thread);
        return true;
    }
    disconnect(thread);
    return false;
}

static const Ref *new_group(JavaThread *thread) {
    const Ref *group = root_add(&roots_strong, KNOWN_INSTANCE(thread, ThreadGroup));
    if (!group)
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    return group;
}

void java_thread_create_groups(JavaThread *thread) {
    system_group = new_group(thread);
    main_group = new_group(thread);
    if (thread->exception)
        return;
    CALL(thread, LOADED_METHOD(ThreadGroup, construct_system), value_ref(*system_group));
    Ref name = thread->exception ? 0 : string_from_utf8(thread, "main");
    if (name)
        CALL(thread, LOADED_METHOD(ThreadGroup, construct), value_ref(*main_group), value_ref(0),
             value_ref(*system_group), value_ref(name));
}
