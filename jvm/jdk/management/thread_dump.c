#include "jvm/jdk/management/thread_dump.h"

#include "jvm/classfile/debug_tables.h"
#include "jvm/classfile/names.h"
#include "jvm/jdk/management/lock_graph.h"
#include "jvm/linker/module.h"
#include "jvm/options/page.h"
#include "jvm/runtime/strings.h"
#include "kernel/clock.h"
#include "kernel/files/file.h"

#include <stdlib.h>

enum { LONGEST_NAME = 200 };

static const char *describe_status(ThreadStatus status) {
    switch (status) {
    case THREAD_SLEEPING: return "TIMED_WAITING (sleeping)";
    case THREAD_WAITING: return "WAITING (on object monitor)";
    case THREAD_WAITING_TIMED: return "TIMED_WAITING (on object monitor)";
    case THREAD_PARKED: return "WAITING (parking)";
    case THREAD_PARKED_TIMED: return "TIMED_WAITING (parking)";
    case THREAD_BLOCKED: return "BLOCKED (on object monitor)";
    default: return "RUNNABLE";
    }
}

static void print_name(Page *page, const JavaThread *thread) {
    char text[3 * LONGEST_NAME + 1];
    StringView name = string_view(GET_REF(thread->object, Thread, name));
    string_view_to_modified_utf8(string_view_part(name, 0, MIN(name.length, LONGEST_NAME)), text);
    page_print(page, "\"%s\"", text);
}

static void print_lock(Page *page, const char *before, Ref lock, const char *after) {
    page_print(page, "%s <0x%016lx> (a %s)%s", before, (unsigned long)ref_object(lock),
               names_class(ref_class(lock)).text, after);
}

static void print_frame(Page *page, const Method *method, uint32_t bci) {
    const Class *class = method->holder;
    const Module *module = class_module(class);
    int line = method_line_number(method, bci);
    page_print(page, "\tat %s.%s(", names_class(class).text, method->name->text);
    if (module->name)
        page_print(page, "%s%s%s/", module->name->text, module->version ? "@" : "", module->version ?: "");
    if (line == LINE_NATIVE || !class->source_file)
        page_print(page, "%s)\n", line == LINE_NATIVE ? "Native Method" : "Unknown Source");
    else
        page_print(page, line == LINE_UNKNOWN ? "%s)\n" : "%s:%d)\n", class->source_file->text, line);
}

static void print_awaited(Page *page, const JavaThread *thread) {
    Ref lock = lock_graph_awaited(thread);
    if (lock && !thread->blocked_on)
        print_lock(page, "\t- parking to wait for ", lock, "\n");
    else if (lock)
        print_lock(page, thread->status == THREAD_BLOCKED ? "\t- waiting to lock" : "\t- waiting on", lock,
                   "\n");
}

static void print_thread(Page *page, const JavaThread *thread) {
    print_name(page, thread);
    page_print(page, " #%lld %sprio=%d cpu=%.2fms\n   java.lang.Thread.State: %s\n",
               KNOWN_FIELD(long long, thread->object, Thread, tid), thread->is_daemon ? "daemon " : "",
               KNOWN_FIELD(int32_t, thread->object, Thread, priority),
               (double)thread_cpu_time(thread->kernel_thread) / MILLISECOND, describe_status(thread->status));
    bool is_newest = true;
    for (LockWalk walk = lock_walk_start(thread); lock_walk_next(&walk); is_newest = false) {
        print_frame(page, walk.stack.method, walk.stack.bci);
        if (is_newest)
            print_awaited(page, thread);
        for (const LockRecord *entry = walk.end; entry != walk.first;)
            print_lock(page, "\t- locked", (--entry)->object, "\n");
    }
    page_print(page, "\n");
}

static void print_deadlocked(void *page, JavaThread *thread, JavaThread *awaited, bool starts_cycle) {
    if (starts_cycle)
        page_print(page, "Found one Java-level deadlock:\n=============================\n");
    print_name(page, thread);
    print_lock(page,
               thread->blocked_on ? ":\n  waiting to lock monitor" : ":\n  waiting for ownable synchronizer",
               lock_graph_awaited(thread), ",\n  which is held by ");
    print_name(page, awaited);
    page_print(page, "\n\n");
}

void thread_dump_print(void) {
    Page page = {0};
    page_print(&page, "Full thread dump Ibrik:\n\n");
    cpu_stop_world();
    for (const JavaThread *thread = java_threads; thread; thread = thread->next)
        if (thread->object && java_thread_of(thread->object))
            print_thread(&page, thread);
    lock_graph_find_deadlocks(false, print_deadlocked, &page);
    cpu_resume_world();
    file_write(1, page.text, page.length);
    free(page.text);
}
