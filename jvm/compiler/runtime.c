#include "jvm/compiler/runtime.h"

#include "jvm/compiler/compiled_code.h"
#include "jvm/heap/allocate.h"
#include "jvm/heap/tlab.h"
#include "jvm/interpreter/arithmetic.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/boxes.h"
#include "jvm/threads/control.h"
#include "jvm/threads/java_stack.h"
#include "jvm/threads/monitor.h"

Value runtime_call_interpreter(JavaThread *thread, Method *method) {
    Value *frame = call_make_frame(thread);
    if (!frame)
        return VALUE_VOID;
    for (unsigned i = 0; i < method->argument_slots; i++)
        ((volatile Value *)frame)[i].bits = thread->arguments[i].bits; // too few for a call of memcpy
    return call_run_frame(thread, method, frame, method->entry);
}

Value runtime_poll(JavaThread *thread) {
    java_stack_poll(thread);
    control_serve(thread);
    return VALUE_VOID;
}

Value runtime_enter_method(JavaThread *thread) {
    runtime_poll(thread);
    if (!thread->exception)
        java_stack_check_native(thread);
    return VALUE_VOID;
}

static Class *class_argument(const JavaThread *thread, unsigned index) {
    return (Class *)(uintptr_t)thread->arguments[index].bits;
}

Value runtime_new_instance(JavaThread *thread) {
    Ref instance = allocate_instance(thread, class_argument(thread, 0));
    tlab_defer_cards(instance);
    return value_ref(instance);
}

Value runtime_new_array(JavaThread *thread) {
    return value_ref(allocate_array(thread, class_argument(thread, 0), thread->arguments[1].i));
}

Value runtime_new_multi_array(JavaThread *thread) {
    int32_t lengths[COMPILED_ARGUMENT_LIMIT];
    unsigned dimensions = (unsigned)thread->arguments[1].i;
    for (unsigned i = 0; i < dimensions; i++)
        lengths[i] = thread->arguments[2 + i].i;
    return value_ref(allocate_multi_array(thread, class_argument(thread, 0), dimensions, lengths));
}

Value runtime_monitor_enter(JavaThread *thread) {
    HANDLE_SCOPE(thread);
    const LockRecord *old_top = thread->locks.top;
    monitor_enter(thread, handle_new(thread, thread->arguments[0].ref));
    if (thread->locks.top != old_top)
        thread->locks.top[-1].frame = compiled_frame(thread->compiled_top);
    return VALUE_VOID;
}

Value runtime_monitor_exit(JavaThread *thread) {
    monitor_exit(thread, thread->arguments[0].ref);
    return VALUE_VOID;
}

Value runtime_is_subtype(JavaThread *thread) {
    return value_int(class_is_subtype(class_argument(thread, 0), class_argument(thread, 1)));
}

Value runtime_identity_hash(JavaThread *thread) {
    return value_int(object_identity_hash(thread, thread->arguments[0].ref));
}

Value runtime_evaluate(JavaThread *thread) {
    Value result = VALUE_VOID;
    arithmetic_evaluate((Operation)thread->arguments[0].i, thread->arguments[1], thread->arguments[2],
                        &result);
    return result;
}

Value runtime_unbox(JavaThread *thread) {
    return box_value(thread->arguments[0].ref);
}
