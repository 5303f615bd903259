// The JVM from start to end, as an ordered list.
#include "jvm/classfile/names.h"
#include "jvm/compiler/compiler.h"
#include "jvm/heap/fatal.h"
#include "jvm/heap/heap.h"
#include "jvm/invoke/member_name.h"
#include "jvm/jdk/jdk.h"
#include "jvm/jni/native.h"
#include "jvm/linker/class_space.h"
#include "jvm/linker/load.h"
#include "jvm/measuring/window.h"
#include "jvm/options/options.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/runtime/launcher.h"
#include "jvm/runtime/strings.h"
#include "jvm/threads/control.h"
#include "jvm/threads/java_stack.h"
#include "jvm/threads/lifecycle.h"
#include "jvm/view/live_view.h"
#include "kernel/files/file.h"
#include "kernel/system.h"

#include <stdlib.h>

static void print_and_free(int descriptor, char *text) {
    if (text)
        system_print(descriptor, "%s", text);
    free(text);
}

static void read_options(const Launch *launch) {
    OptionsHost host = {launch->java_home, launch->environment, file_read_whole, file_list};
    bool is_valid = options_parse(&options, &host, launch->argument_count, launch->arguments);
    for (size_t i = 0; i < options.notices.count; i++)
        system_print(2, "%s\n", options.notices.items[i]);
    if (!is_valid) {
        system_print(2, "%s\n", options.error);
        system_exit(1);
    }
    if (options.action == ACTION_HELP) {
        print_and_free(options.help_descriptor, options_help());
        system_exit(0);
    }
}

// The class library cannot be trusted to print the exception yet.
static void check_started(JavaThread *thread) {
    if (!thread->exception)
        return;
    Ref exception = exception_take(thread);
    while (!GET_REF(exception, Throwable, detailMessage) && GET_REF(exception, Throwable, cause) &&
           GET_REF(exception, Throwable, cause) != exception)
        exception = GET_REF(exception, Throwable, cause);
    Name name = names_class(ref_class(exception));
    Ref message = GET_REF(exception, Throwable, detailMessage);
    const char *text = message ? string_to_utf8(thread, message) : NULL;
    fatal_at_start("%s%s%s", name.text, text ? ": " : "", text ? text : "");
}

// The class library relies on being initialised in this order.
static void start_core_classes(JavaThread *thread) {
    if (KNOWN_CLASS(thread, String) && KNOWN_CLASS(thread, System) && KNOWN_CLASS(thread, Class))
        java_thread_create_groups(thread);
    check_started(thread);
    if (java_thread_adopt(thread, "main", NULL, false) && KNOWN_CLASS(thread, Module))
        exceptions_start(thread);
    check_started(thread);
    heap_enable_collection(thread);
    (void)(KNOWN_CLASS(thread, Method) && KNOWN_CLASS(thread, Finalizer));
    check_started(thread);
}

static void start_class_library(JavaThread *thread) {
    CALL_KNOWN(thread, System, initPhase1, VALUE_VOID);
    check_started(thread);
    // Phase 2 starts the module system, and reports its own failures.
    Value failure = CALL_KNOWN(thread, System, initPhase2, value_int(false), value_int(false));
    check_started(thread);
    if (failure.i)
        system_exit(1);
    CALL_KNOWN(thread, System, initPhase3, VALUE_VOID);
    check_started(thread);
    jdk_start_signal_dispatcher(thread);
    check_started(thread);
}

// The main thread ends like any other. Its kernel thread goes on under another name, to run the hooks.
static _Noreturn void shut_down(JavaThread *thread, int status) {
    java_thread_finish(thread);
    bool is_adopted = java_thread_adopt(thread, "DestroyJavaVM", NULL, false);
    thread->exception = 0;
    java_thread_await_others(is_adopted);
    if (is_adopted)
        CALL_KNOWN(thread, Shutdown, shutdown, VALUE_VOID);
    window_finish();
    heap_finish();
    system_exit(status);
}

static void run_main_thread(void *argument) {
    JavaThread *thread = argument;
    java_thread_enter(thread);
    class_space_reserve(); // first, since it needs lower addresses than the heap
    heap_start();
    print_and_free(1, options_flag_report(&options));
    window_start();
    live_view_prepare();
    compiler_start();
    control_start();
    jdk_start();
    invoke_start();
    linker_start(thread, options.java_home);
    start_core_classes(thread);
    start_class_library(thread);
    live_view_start();
    shut_down(thread, launcher_run(thread));
}

void program_main(const Launch *launch) {
    read_options(launch);
    jni_start();
    size_t stack_size = java_thread_stack_size(0);
    JavaThread *thread = java_thread_create(stack_size);
    Thread *kernel_thread;
    if (!thread || thread_create(&kernel_thread, java_stack_native_size(stack_size), run_main_thread, thread))
        fatal_at_start("Could not make the main thread's stack");
    thread_start(kernel_thread);
    for (;;)
        thread_park(DEADLINE_NEVER);
}
