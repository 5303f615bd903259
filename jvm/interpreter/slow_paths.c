#include "jvm/interpreter/slow_paths.h"

#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/heap/references.h"
#include "jvm/invoke/member_name.h"
#include "jvm/linker/access.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/boxes.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/control.h"
#include "jvm/threads/java_stack.h"
#include "jvm/threads/monitor.h"

SLOW_PATH(slow_null_pointer) {
    ((InstructionInfo *)code_info(code_of(frame, pc), pc))->has_met_null = true;
    THROW(thread, NullPointerException, NULL);
    return pc;
}

SLOW_PATH(slow_index_out_of_bounds) {
    THROW(thread, ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d", frame[pc->c].i,
          array_length(frame[pc->b].ref));
    return pc;
}

SLOW_PATH(slow_division_by_zero) {
    THROW(thread, ArithmeticException, "/ by zero");
    return pc;
}

SLOW_PATH(slow_class_cast) {
    throw_class_cast(thread, ref_class(frame[pc->b].ref), pc->class);
    return pc;
}

SLOW_PATH(slow_array_store) {
    THROW(thread, ArrayStoreException, "%s", names_class(ref_class(frame[pc->a].ref)).text);
    return pc;
}

static const Class *missing_interface(const Instruction *pc, const Value *frame, const Class *receiver) {
    const Site *site = code_site(frame, pc);
    if (site->call.kind == CALL_LINK_TO_INTERFACE)
        return member_name_method(frame[pc->callee_frame + site->argument_slots - 1].ref)->holder;
    const Class *named = site->call.receiver_class;
    return named && !class_is_subtype(receiver, named) ? named : site->call.method->holder;
}

SLOW_PATH(slow_call_failure) {
    if (!frame[pc->b].ref)
        return slow_null_pointer(pc, frame, thread);
    const Class *receiver = ref_class(frame[pc->b].ref);
    const Class *interface = missing_interface(pc, frame, receiver);
    if (code_site(frame, pc)->opcode == JVM_OPC_invokespecial)
        THROW(thread, IllegalAccessError,
              "Receiver class %s must be the current class or a subtype of interface %s",
              names_class(receiver).text, names_class(interface).text);
    else
        THROW(thread, IncompatibleClassChangeError, "Class %s does not implement the requested interface %s",
              names_class(receiver).text, names_class(interface).text);
    return pc;
}

SLOW_PATH(slow_throw) {
    thread->exception = frame[pc->b].ref;
    return pc;
}

// The exception is pending already.
SLOW_PATH(slow_unwind) {
    return pc;
}

// On failure the slot keeps its value, which an exception handler may read.
static const Instruction *produce_object(const Instruction *pc, Value *frame, Ref object) {
    if (object)
        frame[pc->a] = value_ref(object);
    return pc + 1;
}

SLOW_PATH(slow_new_instance) {
    return produce_object(pc, frame, allocate_instance(thread, pc->class));
}

SLOW_PATH(slow_new_array) {
    return produce_object(pc, frame, allocate_array(thread, pc->class, frame[pc->b].i));
}

SLOW_PATH(slow_box) {
    return produce_object(pc, frame, box_value_of(thread, (BasicType)pc->c, frame[pc->b]));
}

SLOW_PATH(slow_new_multi_array) {
    int32_t lengths[ARRAY_DIMENSION_LIMIT];
    for (unsigned i = 0; i < pc->c; i++)
        lengths[i] = frame[pc->b + i].i;
    return produce_object(pc, frame, allocate_multi_array(thread, pc->class, pc->c, lengths));
}

SLOW_PATH(slow_register_finalizer) {
    references_register_finalizer(thread, frame[pc->b].ref);
    return pc + 1;
}

SLOW_PATH(slow_monitor_enter) {
    monitor_enter(thread, &frame[pc->b].ref);
    return pc + 1;
}

SLOW_PATH(slow_monitor_exit) {
    monitor_exit(thread, frame[pc->b].ref);
    return pc + 1;
}

// The next three come before their instruction has changed anything, and have it run again.

SLOW_PATH(slow_poll) {
    java_stack_poll(thread);
    control_serve(thread);
    return pc;
}

static const Instruction *make_room(const Instruction *pc, JavaThread *thread, const Value *needed) {
    java_stack_poll(thread);
    control_serve(thread);
    if (!thread->exception && !java_stack_make_room(thread, needed))
        throw_stack_overflow(thread);
    return pc;
}

SLOW_PATH(slow_make_room_for_call) {
    return make_room(pc, thread, frame + pc->callee_frame);
}

SLOW_PATH(slow_reserve_frame) {
    return make_room(pc, thread, frame + pc->number);
}
