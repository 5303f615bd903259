#include "jvm/interpreter/site.h"

#include "jvm/classfile/names.h"
#include "jvm/compiler/compiler.h"
#include "jvm/interpreter/handlers.h"
#include "jvm/interpreter/profile.h"
#include "jvm/interpreter/tiers.h"
#include "jvm/invoke/member_name.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/subtype.h"
#include "jvm/runtime/exceptions.h"
#include "kernel/panic.h"

static Class *resolve_instantiable(JavaThread *thread, const Site *site) {
    Class *class = resolve_class(thread, site->caller->holder, site->index);
    if (!class || !(class->access & (JVM_ACC_ABSTRACT | JVM_ACC_INTERFACE)))
        return class;
    THROW(thread, InstantiationError, "%s", names_class(class).text);
    return NULL;
}

static Class *resolve_array_of(JavaThread *thread, const Site *site) {
    Class *component = resolve_class(thread, site->caller->holder, site->index);
    return component ? class_array_of(thread, component) : NULL;
}

// Works on a copy, because a failure must not undo another thread's success.
static bool resolve_copy(JavaThread *thread, Site *site) {
    Class *holder = site->caller->holder;
    switch (site->opcode) {
    case JVM_OPC_ldc: return (site->constant = resolve_constant(thread, holder, site->index));
    case JVM_OPC_new: return (site->class = resolve_instantiable(thread, site));
    case JVM_OPC_anewarray: return (site->class = resolve_array_of(thread, site));
    case JVM_OPC_getstatic ... JVM_OPC_putfield:
        return (site->field = resolve_field(thread, site->caller, site->index, site->opcode));
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic:
        return resolve_call(thread, site->caller, site->bci, site->index, site->opcode, &site->call);
    default: return (site->class = resolve_class(thread, holder, site->index));
    }
}

static bool is_resolved(const Site *site) {
    return __atomic_load_n(&site->is_resolved, __ATOMIC_ACQUIRE); // partner: resolve
}

static bool resolve(JavaThread *thread, Site *site) {
    if (is_resolved(site))
        return true;
    HANDLE_SCOPE(thread);
    Site copy = *site;
    if (!resolve_copy(thread, &copy))
        return false;
    site->call = copy.call;                                       // the union's widest member
    __atomic_store_n(&site->is_resolved, true, __ATOMIC_RELEASE); // partner: is_resolved
    return true;
}

// NULL if the site initialises no class.
static Class *class_to_initialize(const Site *site) {
    switch (site->opcode) {
    case JVM_OPC_new: return site->class;
    case JVM_OPC_getstatic:
    case JVM_OPC_putstatic: return site->field->holder;
    case JVM_OPC_invokestatic: return site->call.kind == CALL_STATIC ? site->call.method->holder : NULL;
    default: return NULL;
    }
}

bool site_is_ready(const Site *site) {
    if (!is_resolved(site))
        return false;
    const Class *class = class_to_initialize(site);
    return !class || class_is_initialized(class);
}

static Operation specialize_call(Site *site, Instruction *instruction, CallShape shape) {
    const ResolvedCall *call = &site->call;
    if (call->kind == CALL_STATIC || (call->kind == CALL_DIRECT && !call->receiver_class)) {
        instruction->method = call->method;
        return (call->kind == CALL_STATIC ? OP_call_static_1 : OP_call_direct_1) + shape;
    }
    instruction->site = site;
    return OP_call_selected_1 + shape;
}

Operation site_specialize(Site *site, Instruction *instruction, Operation operation) {
    switch (site->opcode) {
    case JVM_OPC_ldc: instruction->root = site->constant; return operation;
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic:
        return specialize_call(site, instruction, operation - OP_call_selected_1);
    case JVM_OPC_getstatic ... JVM_OPC_putfield:
        // A static field takes two instructions: the first loads the mirror, which holds the field.
        ASSERT(site->field->holder);
        instruction->root = site->field->holder->mirror;
        instruction->number = (int32_t)site->field->offset;
        if (operation == OP_get_ref && field_is_referent(site->field))
            instruction->e = READS_REFERENT;
        bool is_store = !(operation_traits(operation) & WRITES);
        return is_store && site->field->access & JVM_ACC_VOLATILE ? OP_put_any : operation;
    default:
        ASSERT(site->class);
        instruction->class = site->class;
        instruction->number = (int32_t)site->class->instance_size;
        instruction->d = site->class->display_index;
        return operation;
    }
}

static Handler quicken_counted_call(Site *site, Instruction *instruction, Operation operation) {
    instruction->site = site;
    return handlers_counting_call(site_specialize(site, &(Instruction){0}, operation));
}

Handler site_quicken(JavaThread *thread, Value *frame, Instruction *instruction) {
    const Code *code = code_of(frame, instruction);
    const InstructionInfo *info = code_info(code, instruction);
    Site *site = code_site(frame, instruction);
    bool is_type_test = site->opcode == JVM_OPC_checkcast || site->opcode == JVM_OPC_instanceof;
    // A type test of null needs no class, and must not load one.
    if (is_type_test && !frame[instruction->b].ref && !is_resolved(site))
        return handlers[info->operation];
    if (!resolve(thread, site))
        return NULL;
    Class *class = class_to_initialize(site);
    if (class && !class_initialize(thread, class))
        return NULL;
    bool counts = code->generation == 0 || compiler_is_enabled();
    Handler handler = counts && operation_is_call(info->operation)
                          ? quicken_counted_call(site, instruction, info->operation)
                          : handlers_select(site_specialize(site, instruction, info->operation), instruction);
    // While this thread is still initialising the class, others must keep coming here to wait for it.
    if (site_is_ready(site)) {
        __atomic_store_n(&instruction->handler, handler, __ATOMIC_RELEASE); // partner: dispatch
        tiers_note_resolution(code, site);
    }
    return handler;
}

static Method *select_in_interface(const Class *receiver, const Class *interface, int32_t index) {
    const ItableRow *row = class_itable_row(receiver, interface);
    return row ? row->methods[index] : NULL;
}

Method *site_target(const Site *site, const Class *receiver) {
    const ResolvedCall *call = &site->call;
    bool is_checked_by_selection =
        call->kind == CALL_INTERFACE && call->receiver_class == call->method->holder;
    if (call->receiver_class && !is_checked_by_selection && !class_is_subtype(receiver, call->receiver_class))
        return NULL;
    switch (call->kind) {
    case CALL_VIRTUAL: return receiver->vtable[call->table_index];
    case CALL_INTERFACE: return select_in_interface(receiver, call->method->holder, call->table_index);
    default: return call->method;
    }
}

static Method *select_linked(CallKind kind, Ref receiver, Ref member_name) {
    Method *method = member_name_method(member_name);
    if (kind == CALL_LINK_TO_STATIC)
        return method;
    if (!receiver)
        return NULL;
    int32_t index = member_name_table_index(member_name);
    if (kind == CALL_LINK_TO_SPECIAL)
        return method;
    if (kind == CALL_LINK_TO_VIRTUAL)
        return ref_class(receiver)->vtable[index];
    return select_in_interface(ref_class(receiver), method->holder, index);
}

static Method *select_through_handle(CallKind kind, const Value *callee, unsigned argument_slots) {
    Ref receiver = callee[0].ref;
    while (kind != CALL_INVOKE_BASIC) {
        Ref member_name = callee[--argument_slots].ref;
        if (LIKELY(member_name_kind(member_name) < CALL_INVOKE_BASIC))
            return select_linked(kind, receiver, member_name);
        kind = member_name_kind(member_name);
    }
    return receiver ? method_handle_entry(receiver) : NULL;
}

Method *site_select(Site *site, Value *callee) {
    const ResolvedCall *call = &site->call;
    Ref receiver = callee[0].ref;
    switch (call->kind) {
    case CALL_ADAPTER:
        site->calls++;
        if (site->opcode != JVM_OPC_invokedynamic && !receiver)
            return NULL;
        if (call->appendix)
            callee[site->argument_slots] = value_ref(*call->appendix);
        return call->method;
    case CALL_INVOKE_BASIC ... CALL_LINK_TO_INTERFACE:
        site->calls++;
        return select_through_handle(call->kind, callee, site->argument_slots);
    default:
        if (!receiver)
            return NULL;
        profile_note_receiver(site, ref_class(receiver));
        return site_target(site, ref_class(receiver));
    }
}
