#include "jvm/linker/member_reference.h"

#include "jvm/invoke/call_sites.h"
#include "jvm/linker/access.h"
#include "jvm/linker/constraints.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/members.h"
#include "jvm/linker/subtype.h"
#include "jvm/linker/tables.h"
#include "jvm/runtime/exceptions.h"

static Name describe_reference(const MemberReference *reference) {
    return names_signature(reference->class, reference->name, reference->descriptor);
}

static bool has_polymorphic_methods(const Class *class) {
    return class == LOADED_CLASS(MethodHandle) || class == LOADED_CLASS(VarHandle);
}

bool method_is_signature_polymorphic(const Method *method) {
    const unsigned required = JVM_ACC_NATIVE | JVM_ACC_VARARGS;
    return (method->access & required) == required && has_polymorphic_methods(method->holder);
}

static Method *lookup(const MemberReference *reference) {
    Method *method = class_lookup_method(reference->class, reference->name, reference->descriptor);
    if (method || !has_polymorphic_methods(reference->class))
        return method;
    for (unsigned i = 0; i < reference->class->method_count; i++) {
        method = &reference->class->methods[i];
        if (method->name == reference->name && method_is_signature_polymorphic(method))
            return method;
    }
    return NULL;
}

static bool check_access(JavaThread *thread, const MemberReference *reference, const Method *method) {
    Class *accessor = reference->accessor;
    if (!accessor ||
        member_is_accessible(thread, accessor, reference->class, method->holder, method->access) ||
        (class_is_array(reference->class) && symbol_equals(method->name, "clone")))
        return !thread->exception;
    if (!thread->exception)
        THROW(thread, IllegalAccessError, "class %s tried to access %s%smethod '%s' (%s)%s",
              names_class(accessor).text, method->access & JVM_ACC_ABSTRACT ? "abstract " : "",
              describe_restriction(method->access), names_method(method).text,
              describe_places(accessor, method->holder).text,
              describe_nest_errors(accessor, method->holder, method->access).text);
    return false;
}

static bool check_constraints(JavaThread *thread, const MemberReference *reference, const Method *method) {
    const Class *user = reference->user;
    const Class *holder = method->holder;
    Name type;
    if (!user || constraints_add(thread, method->descriptor, user, holder, &type))
        return true;
    if (!thread->exception)
        THROW(thread, LinkageError,
              "loader constraint violation: when resolving %s '%s' the class loader %s of the current class, "
              "%s, and the class loader %s for the method's defining class, %s, have different Class objects "
              "for the type %s used in the signature (%s; %s)",
              class_is_interface(reference->class) ? "interface method" : "method",
              describe_reference(reference).text, describe_loader(user->loader).text, user->name->text,
              describe_loader(holder->loader).text, holder->name->text, type.text,
              describe_place_and_parent(user).text, describe_place_and_parent(holder).text);
    return false;
}

// JVMS 5.4.3.3 and 5.4.3.4. For a signature-polymorphic method, its declaration.
static Method *find_method(JavaThread *thread, const MemberReference *reference, bool is_interface) {
    if (class_is_interface(reference->class) != is_interface) {
        THROW(thread, IncompatibleClassChangeError, "Found %s %s, but %s was expected",
              is_interface ? "class" : "interface", names_class(reference->class).text,
              is_interface ? "interface" : "class");
        return NULL;
    }
    Method *method = lookup(reference);
    if (!method) {
        THROW(thread, NoSuchMethodError, "'%s'", describe_reference(reference).text);
        return NULL;
    }
    if (!check_access(thread, reference, method) || !check_constraints(thread, reference, method))
        return NULL;
    if (!method_is_constructor(method) || method->holder == reference->class)
        return method;
    THROW(thread, NoSuchMethodError, "%s: method '%s' not found", names_class(reference->class).text,
          names_signature(NULL, method->name, method->descriptor).text);
    return NULL;
}

static bool check_storage(JavaThread *thread, const Method *method, uint8_t opcode) {
    if (method_is_static(method) == (opcode == JVM_OPC_invokestatic))
        return true;
    const char *expectation = "Expecting non-static";
    if (opcode == JVM_OPC_invokestatic)
        expectation = "Expected static";
    else if (class_is_interface(method->holder))
        expectation = "Expected instance not static";
    THROW(thread, IncompatibleClassChangeError, "%s method '%s'", expectation, names_method(method).text);
    return false;
}

ResolvedCall resolve_dispatch(Class *referenced, Method *method) {
    ResolvedCall call = {.kind = CALL_VIRTUAL, .method = method, .table_index = method->table_index};
    if (class_is_interface(referenced))
        call.receiver_class = referenced;
    // No array overrides anything.
    if (method_is_final(method) || method->table_index == NO_TABLE_INDEX || class_is_array(referenced)) {
        call.kind = CALL_DIRECT;
        call.table_index = NO_TABLE_INDEX;
    } else if (class_is_interface(method->holder) && class_is_interface(referenced)) {
        call.kind = CALL_INTERFACE;
    } else if (class_is_interface(method->holder)) {
        call.table_index = tables_interface_slot(referenced, method);
    }
    return call;
}

static bool is_direct_superinterface(const Class *class, const Class *interface) {
    for (unsigned i = 0; i < class->interface_count; i++)
        if (class->interfaces[i] == interface)
            return true;
    return false;
}

// invokespecial's own search (JVMS 6.5), which passes over static methods.
static Method *select_special(JavaThread *thread, const Class *start, Method *resolved) {
    for (const Class *class = start; class; class = class->super) {
        Method *method = class_declared_method(class, resolved->name, resolved->descriptor);
        if (method && !method_is_static(method) &&
            (class == start || !class_is_interface(start) || (method->access & JVM_ACC_PUBLIC)))
            return method;
    }
    Method *rival = NULL;
    Method *method = class_lookup_in_superinterfaces(start, resolved->name, resolved->descriptor, &rival);
    if (!rival)
        return method ?: resolved;
    THROW(thread, IncompatibleClassChangeError, "%s", describe_conflict(method, rival).text);
    return NULL;
}

static bool plan_special(JavaThread *thread, const MemberReference *reference, ResolvedCall *call) {
    Class *caller = reference->accessor;
    const Class *start = reference->class;
    if (caller && caller != start && !class_is_magic_accessor(caller)) {
        if (class_is_interface(start) && !is_direct_superinterface(caller, start)) {
            THROW(thread, IncompatibleClassChangeError,
                  "Interface method reference: '%s', is in an indirect superinterface of %s",
                  names_method(call->method).text, names_class(caller).text);
            return false;
        }
        if (!class_is_interface(start) && class_is_subtype(caller, start))
            start = caller->super;
    }
    Method *selected = select_special(thread, start, call->method);
    if (!selected || (selected != call->method && !check_constraints(thread, reference, selected)))
        return false;
    call->method = selected;
    // An interface's abstract method that a class inherits fails only when it is called, as on HotSpot.
    if ((selected->access & JVM_ACC_ABSTRACT) &&
        class_is_interface(selected->holder) == class_is_interface(start))
        THROW(thread, AbstractMethodError, "'%s'", describe_reference(reference).text);
    // The verifier lets anything pass for an interface.
    if (caller && class_is_interface(caller) && caller->needs_verification)
        call->receiver_class = caller;
    return !thread->exception;
}

static bool plan_call(JavaThread *thread, const MemberReference *reference, Method *method, uint8_t opcode,
                      ResolvedCall *call) {
    if (!check_storage(thread, method, opcode) || !class_link(thread, reference->class))
        return false;
    if (opcode == JVM_OPC_invokevirtual || opcode == JVM_OPC_invokeinterface) {
        *call = resolve_dispatch(reference->class, method);
        return true;
    }
    *call = (ResolvedCall){.kind = opcode == JVM_OPC_invokestatic ? CALL_STATIC : CALL_DIRECT,
                           .method = method,
                           .table_index = NO_TABLE_INDEX};
    return opcode == JVM_OPC_invokestatic || method_is_constructor(method) ||
           plan_special(thread, reference, call);
}

static bool check_tag(JavaThread *thread, const MemberReference *reference, bool is_interface_tag,
                      uint8_t opcode) {
    if (is_interface_tag == class_is_interface(reference->class) || opcode == JVM_OPC_invokevirtual ||
        opcode == JVM_OPC_invokeinterface)
        return true;
    THROW(thread, IncompatibleClassChangeError, "Method '%s' must be %s constant",
          describe_reference(reference).text, is_interface_tag ? "Methodref" : "InterfaceMethodref");
    return false;
}

bool resolve_call(JavaThread *thread, Method *caller, uint32_t bci, unsigned index, uint8_t opcode,
                  ResolvedCall *call) {
    if (opcode == JVM_OPC_invokedynamic)
        return call_site_link_dynamic(thread, caller, bci, index, call);
    Class *holder = caller->holder;
    MemberReference reference;
    bool is_interface_tag = holder->pool.tags[index] == JVM_CONSTANT_InterfaceMethodref;
    if (!member_reference_read(thread, holder, index, &reference) ||
        !check_tag(thread, &reference, is_interface_tag, opcode))
        return false;
    // Any thread would find the same method. A signature-polymorphic call keeps its adapter in the slot
    // instead.
    void **slot = has_polymorphic_methods(reference.class) ? NULL : &holder->pool.resolved[index];
    Method *method = slot ? *slot : NULL;
    if (!method && !(method = find_method(thread, &reference, is_interface_tag)))
        return false;
    if (slot)
        *slot = method;
    if (method_is_signature_polymorphic(method))
        return check_storage(thread, method, opcode) &&
               call_site_link_polymorphic(thread, holder, index, method, call);
    return plan_call(thread, &reference, method, opcode, call);
}

static uint8_t opcode_of_kind(int kind) {
    switch (kind) {
    case JVM_REF_invokeVirtual: return JVM_OPC_invokevirtual;
    case JVM_REF_invokeStatic: return JVM_OPC_invokestatic;
    case JVM_REF_invokeInterface: return JVM_OPC_invokeinterface;
    default: return JVM_OPC_invokespecial;
    }
}

bool member_reference_resolve_handle(JavaThread *thread, const MemberReference *reference, int kind,
                                     ResolvedCall *call) {
    uint8_t opcode = opcode_of_kind(kind);
    bool is_interface = opcode == JVM_OPC_invokeinterface ||
                        (opcode != JVM_OPC_invokevirtual && class_is_interface(reference->class));
    Method *method = find_method(thread, reference, is_interface);
    return method && plan_call(thread, reference, method, opcode, call);
}
