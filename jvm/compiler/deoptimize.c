// Turns a compiled frame back into an interpreted one.
#include "jvm/compiler/compiled_code.h"
#include "jvm/compiler/runtime.h"
#include "jvm/heap/allocate.h"
#include "jvm/interpreter/hot_code.h"
#include "jvm/interpreter/slow_paths.h"
#include "jvm/interpreter/tiers.h"
#include "jvm/jni/values.h"
#include "jvm/runtime/boxes.h"
#include "jvm/runtime/exceptions.h"
#include "jvm/threads/handles.h"
#include "jvm/threads/monitor.h"

#include <string.h>

// Allocating the objects that escape analysis removed can collect, and can let the code be freed. So all that
// is needed is first copied out, with the references in handles.
typedef struct {
    ValueLocation location;
    Value value;
    Ref *handle;
} SavedValue;

static void save_values(JavaThread *thread, const CompiledCode *code, const Safepoint *safepoint,
                        SavedValue *saved) {
    for (unsigned i = 0; i < safepoint->list_length; i++) {
        ValueLocation location = code->locations[safepoint->list_start + i];
        Value value = location.whereabouts == IN_REGISTER
                          ? *compiled_saved_register(thread->compiled_top, location.index)
                      : location.whereabouts == IN_FRAME
                          ? compiled_frame(thread->compiled_top)[location.index]
                      : location.whereabouts == IN_CONSTANTS ? code->constants[location.index]
                                                             : VALUE_VOID;
        value = value_narrow(stack_type(location.type), value);
        saved[i] = (SavedValue){location, value,
                                location.type == TYPE_REFERENCE ? handle_new(thread, value.ref) : NULL};
    }
}

// An array's first field is its length.
static Ref allocate_object(JavaThread *thread, const SavedValue *object) {
    Class *class = (Class *)(uintptr_t)object->location.index;
    if (object->location.field_count && object[1].location.destination == BOXED_FIELD)
        return box_value_of(thread, object[1].location.type, object[1].value);
    return class_is_array(class) ? allocate_array(thread, class, object[1].value.i)
                                 : allocate_instance(thread, class);
}

// Without memory the objects stay null, and OutOfMemoryError is pending.
static void allocate_objects(JavaThread *thread, SavedValue *saved, unsigned count) {
    for (SavedValue *object = saved; object < saved + count && !thread->exception; object++) {
        ValueLocation location = object->location;
        if (object->handle && location.whereabouts == NEW_OBJECT)
            *object->handle = allocate_object(thread, object);
        else if (location.whereabouts == SAME_OBJECT)
            object->handle = saved[location.index].handle;
    }
}

// No other thread has seen the object, so this neither waits nor collects.
static void lock_again(Handle object, int32_t count) {
    JavaThread *thread = java_thread_current();
    while (count-- > 0)
        monitor_enter(thread, object);
}

// Fills in the fields that follow the value, and steps past it all.
static Value restore_value(const SavedValue **cursor) {
    const SavedValue *saved = (*cursor)++;
    for (unsigned i = 0; i < saved->location.field_count; i++) {
        ValueLocation field = (*cursor)->location;
        Value value = restore_value(cursor);
        if (*saved->handle && field.destination == LOCK_COUNT_FIELD)
            lock_again(saved->handle, value.i);
        else if (*saved->handle && field.destination != BOXED_FIELD)
            value_store(field_address(*saved->handle, field.destination), field.type, value);
    }
    return saved->handle ? value_ref(*saved->handle) : saved->value;
}

// A slot that the reference map names but that nothing reads again is left null.
static void restore_frame(Value *frame, const Code *source, const SavedValue *saved, unsigned count) {
    for (unsigned slot = 0; slot < source->frame_size; slot++)
        frame[slot] = VALUE_VOID;
    for (const SavedValue *cursor = saved; cursor < saved + count;) {
        unsigned slot = cursor->location.destination;
        frame[slot] = restore_value(&cursor);
    }
}

static void hand_over_locks(JavaThread *thread, const Value *from, const Value *to) {
    for (LockRecord *record = thread->locks.top; record-- > thread->locks.base && record->frame == from;)
        record->frame = to;
}

static void note_surprise(CompiledCode *code, uint32_t instruction) {
    code->source->infos[instruction].is_visited = true;
    if (code->surprises_left && --code->surprises_left == 0)
        tiers_replace_compiled(code);
}

// Returns the instruction at which the rebuilt `frame` is to go on. If there is no memory for its objects, it
// cannot, so as in HotSpot the error goes to its caller, and this returns NULL.
static const Instruction *rebuild_frame(JavaThread *thread, CompiledCode *code, Value **frame) {
    HANDLE_SCOPE(thread);
    Safepoint safepoint = *compiled_safepoint(code, *thread->compiled_top);
    const Code *source = code->source;
    SavedValue saved[safepoint.list_length + 1];
    memset(saved, 0, sizeof saved);
    save_values(thread, code, &safepoint, saved);
    handle_new(thread,
               *source->scopes[0].method->holder->mirror); // until a frame keeps the class alive again
    const Value *old_frame = compiled_frame(thread->compiled_top);
    thread->compiled_top = compiled_caller(code, thread->compiled_top);
    Handle pending = handle_new(thread, exception_take(thread));
    if (safepoint.kind == SAFEPOINT_UNEXPECTED)
        note_surprise(code, safepoint.instruction);
    hot_code_pin(source);
    allocate_objects(thread, saved, safepoint.list_length);
    bool is_whole = !thread->exception;
    if (is_whole)
        thread->exception = *pending;
    *frame = code_cache_find(*thread->compiled_top) ? call_next_frame(thread) : thread->frame;
    restore_frame(*frame, source, saved, safepoint.list_length);
    hand_over_locks(thread, old_frame, *frame);
    const Instruction *pc = &source->instructions[safepoint.instruction];
    if (!is_whole)
        unwind_without_handlers(thread, *frame, source, pc);
    hot_code_unpin(source);
    return is_whole ? pc : NULL;
}

Value runtime_deoptimize(JavaThread *thread) {
    CompiledCode *code = code_cache_find(*thread->compiled_top);
    Method *method = code->source->scopes[0].method;
    Value *frame;
    const Instruction *pc = rebuild_frame(thread, code, &frame);
    if (!pc)
        return VALUE_VOID;
    if (frame != thread->frame)
        return call_run_frame(thread, method, frame, pc);
    thread->pc = pc;
    return VALUE_VOID;
}
