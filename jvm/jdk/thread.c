// java.lang.Thread, on top of jvm/threads.
#include "jvm/jdk/natives.h"
#include "jvm/jdk/stack_trace.h"
#include "jvm/jni/entry.h"
#include "jvm/threads/control.h"
#include "jvm/threads/lifecycle.h"
#include "jvm/threads/monitor.h"
#include "jvm/threads/parking.h"

#include <stdlib.h>

BUILTIN(current_thread) {
    return value_ref(thread->object);
}

BUILTIN(start) {
    int64_t stack_size = KNOWN_FIELD(int64_t, arguments[0].ref, Thread, stackSize);
    java_thread_start(thread, &arguments[0].ref, MAX(stack_size, 0));
    return VALUE_VOID;
}

BUILTIN(yield) {
    thread_yield();
    return VALUE_VOID;
}

BUILTIN(sleep_for) {
    parking_sleep(thread, arguments[0].l);
    return VALUE_VOID;
}

BUILTIN(interrupt) {
    parking_interrupt(arguments[0].ref);
    return VALUE_VOID;
}

BUILTIN(holds_lock) {
    Ref object = arguments[0].ref;
    return value_int(natives_require(thread, object) && monitor_is_held_by(thread, object));
}

BUILTIN(stop) {
    control_stop(thread, &arguments[0].ref, &arguments[1].ref);
    return VALUE_VOID;
}

BUILTIN(suspend) {
    control_set_suspended(thread, &arguments[0].ref, true);
    return VALUE_VOID;
}

BUILTIN(resume) {
    control_set_suspended(thread, &arguments[0].ref, false);
    return VALUE_VOID;
}

// The oldest first, as on HotSpot.
static Ref all_threads(JavaThread *thread) {
    ObjectList list = {0};
    spin_lock(&java_threads_lock);
    const JavaThread *oldest = java_threads;
    while (oldest->next)
        oldest = oldest->next;
    for (const JavaThread *each = oldest; each; each = each->previous)
        if (each->object && java_thread_of(each->object))
            object_list_add(thread, &list, each->object);
    spin_unlock(&java_threads_lock);
    return object_list_finish(thread, &list, LOADED_CLASS(Thread));
}

BUILTIN(get_threads) {
    return value_ref(all_threads(thread));
}

JVM_FUNCTION(jobjectArray, JVM_GetAllThreads, JNIEnv *env, UNUSED jclass unused) {
    ENTER_JVM(env);
    return jni_local(thread, all_threads(thread));
}

// Leaves NULL for a thread that is not alive. False when memory has run out.
static bool capture_stacks(JavaThread *thread, Handle targets, CapturedStack **stacks) {
    bool is_complete = true;
    cpu_stop_world();
    for (int32_t i = 0; i < array_length(*targets); i++) {
        const JavaThread *target = java_thread_of(array_get_ref(*targets, i));
        if (target && !(stacks[i] = stack_trace_capture(thread, target, stack_trace_depth_limit())))
            is_complete = false;
    }
    cpu_resume_world();
    return is_complete;
}

BUILTIN(dump_threads) {
    int32_t count = array_length(arguments[0].ref);
    Class *element = KNOWN_CLASS(thread, StackTraceElement);
    Class *trace = element ? class_array_of(thread, element) : NULL;
    Handle traces = handle_new(thread, natives_new_array(thread, trace, count));
    if (!*traces)
        return VALUE_VOID;
    CapturedStack **stacks = calloc(count + 1, sizeof(CapturedStack *));
    if (!stacks || !capture_stacks(thread, &arguments[0].ref, stacks))
        throw_out_of_memory(thread, OUT_OF_NATIVE_MEMORY);
    for (int32_t i = 0; stacks && i < count; i++)
        if (stacks[i])
            SET_ELEMENT(*traces, i, stack_trace_elements(thread, stacks[i]));
    free(stacks);
    return value_ref(*traces);
}

static const Builtin thread_builtins[] = {
    {"registerNatives", "()V", natives_do_nothing},
    {"currentThread", "()" J_THREAD, current_thread},
    {"start0", "()V", start},
    {"yield", "()V", yield},
    {"sleep", "(J)V", sleep_for},
    {"interrupt0", "()V", interrupt},
    {"clearInterruptEvent", "()V", natives_do_nothing}, // for Windows
    {"holdsLock", "(" J_OBJECT ")Z", holds_lock},
    {"stop0", "(" J_OBJECT ")V", stop},
    {"suspend0", "()V", suspend},
    {"resume0", "()V", resume},
    {"setPriority0", "(I)V", natives_do_nothing},             // HotSpot on Linux ignores priorities too
    {"setNativeName", "(" J_STRING ")V", natives_do_nothing}, // only the timeline has them, from the start
    {"getThreads", "()[" J_THREAD, get_threads},
    {"dumpThreads", "([" J_THREAD ")[[Ljava/lang/StackTraceElement;", dump_threads},
    {0},
};

void thread_natives_start(void) {
    builtins_register("java/lang/Thread", thread_builtins);
}
