#include "jvm/runtime/launcher.h"

#include "jvm/linker/initialize.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/options/options.h"
#include "jvm/runtime/strings.h"
#include "kernel/files/file.h"
#include "kernel/system.h"

static Handle new_string(JavaThread *thread, const char *text) {
    return handle_new(thread, string_from_utf8(thread, text));
}

static void require_file(const char *jar) {
    struct stat attributes;
    if (file_status(jar, &attributes) != STATUS_OK) {
        system_print(2, "Error: Unable to access jarfile %s\n", jar);
        system_exit(1);
    }
}

static void run_main(JavaThread *thread) {
    if (options.mode == LAUNCH_JAR)
        require_file(options.main);
    Handle name = new_string(thread, options.main);
    Ref mirror = CALL_KNOWN(thread, LauncherHelper, checkAndLoadMain, value_int(true),
                            value_int((int32_t)options.mode), value_ref(*name))
                     .ref;
    if (thread->exception || options.action == ACTION_DRY_RUN)
        return;
    Class *class = mirror_class(*handle_new(thread, mirror));
    if (!class_initialize(thread, class))
        return;
    Ref arguments =
        string_array_from_utf8(thread, (const char *const *)options.arguments.items, options.arguments.count);
    if (arguments)
        CALL(thread, class_lookup_method_named(class, "main", "([" J_STRING ")V"), value_ref(arguments));
}

static void show_settings(JavaThread *thread) {
    Handle option = new_string(thread, options.show_settings);
    CALL_KNOWN(thread, LauncherHelper, showSettings, value_int(true), value_ref(*option),
               value_long(options.is_set.initial_heap_size ? (int64_t)options.initial_heap_size : 0),
               value_long(options.is_set.max_heap_size ? (int64_t)options.max_heap_size : 0),
               value_long((int64_t)(options.thread_stack_size * KIB)));
}

static void show_version(JavaThread *thread) {
    Value to_error = value_int(options.version_descriptor == 2);
    if (options.action == ACTION_VERSION)
        CALL_KNOWN(thread, VersionProps, print, to_error);
    else
        CALL_KNOWN(thread, VersionProps, println, to_error);
}

static void describe_module(JavaThread *thread) {
    Handle name = new_string(thread, options.described_module);
    CALL_KNOWN(thread, LauncherHelper, describeModule, value_ref(*name));
}

int launcher_run(JavaThread *thread) {
    HANDLE_SCOPE(thread);
    if (options.show_settings)
        show_settings(thread);
    if (options.version_descriptor && !thread->exception)
        show_version(thread);
    if (thread->exception)
        return 1;
    if (options.action == ACTION_RUN || options.action == ACTION_DRY_RUN)
        run_main(thread);
    else if (options.action == ACTION_LIST_MODULES)
        CALL_KNOWN(thread, LauncherHelper, listModules, VALUE_VOID);
    else if (options.action == ACTION_DESCRIBE_MODULE)
        describe_module(thread);
    return thread->exception != 0;
}
