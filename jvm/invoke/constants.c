#include "jvm/invoke/constants.h"

#include "jvm/classfile/descriptor.h"
#include "jvm/classfile/names.h"
#include "jvm/heap/allocate.h"
#include "jvm/linker/access.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/load.h"
#include "jvm/linker/member_reference.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/boxes.h"
#include "jvm/threads/java_stack.h"

static Class *load_accessible(JavaThread *thread, Class *accessor, const char *descriptor) {
    Class *class = class_load_descriptor(thread, accessor->loader, descriptor);
    return class && class_check_access(thread, accessor, class) ? class : NULL;
}

Ref invoke_method_type(JavaThread *thread, Class *accessor, const Symbol *descriptor) {
    HANDLE_SCOPE(thread);
    Handle parameters =
        handle_new(thread, class_load_parameter_types(thread, accessor->loader, descriptor->text));
    if (!*parameters)
        return 0;
    for (int32_t i = 0; i < array_length(*parameters); i++)
        if (!class_check_access(thread, accessor, mirror_class(array_get_ref(*parameters, i))))
            return 0;
    Class *result = load_accessible(thread, accessor, descriptor_result(descriptor->text));
    if (!result)
        return 0;
    return CALL_KNOWN(thread, MethodHandleNatives, findMethodHandleType, value_ref(class_mirror(result)),
                      value_ref(*parameters))
        .ref;
}

// A MethodType or a Class.
static Ref resolve_type(JavaThread *thread, Class *holder, const Symbol *descriptor) {
    if (descriptor->text[0] == '(')
        return invoke_method_type(thread, holder, descriptor);
    Class *class = load_accessible(thread, holder, descriptor->text);
    return class ? class_mirror(class) : 0;
}

static bool check_tag(JavaThread *thread, const Class *holder, unsigned index,
                      const MemberReference *member) {
    uint8_t tag = holder->pool.tags[holder->pool.entries[index].method_handle.member_index];
    bool is_interface = class_is_interface(member->class);
    if (tag == JVM_CONSTANT_Fieldref || is_interface == (tag == JVM_CONSTANT_InterfaceMethodref))
        return true;
    THROW(thread, IncompatibleClassChangeError,
          "Inconsistent constant pool data in classfile for class %s. Method '%s' at index %u is "
          "CONSTANT_%sMethodRef and should be CONSTANT_%sMethodRef",
          member->class->name->text, names_signature(NULL, member->name, member->descriptor).text, index,
          is_interface ? "" : "Interface", is_interface ? "Interface" : "");
    return false;
}

// The JDK would find the same faults, but report most as an IllegalAccessError.
static bool check_member(JavaThread *thread, const MemberReference *member, int kind) {
    if (kind <= JVM_REF_putStatic)
        return class_lookup_field(member->class, member->name, member->descriptor) ||
               member_reference_find_field(thread, member);
    ResolvedCall call;
    return member_reference_resolve_handle(thread, member, kind, &call);
}

Ref invoke_method_handle_constant(JavaThread *thread, Class *holder, unsigned index) {
    HANDLE_SCOPE(thread);
    const Constant *entry = &holder->pool.entries[index];
    MemberReference member;
    if (!member_reference_read(thread, holder, entry->method_handle.member_index, &member) ||
        !check_tag(thread, holder, index, &member) ||
        !check_member(thread, &member, entry->method_handle.kind))
        return 0;
    Handle type = handle_new(thread, resolve_type(thread, holder, member.descriptor));
    Handle name = handle_new(thread, *type ? resolve_string(thread, member.name) : 0);
    if (!*name)
        return 0;
    return CALL_KNOWN(thread, MethodHandleNatives, linkMethodHandleConstant, value_ref(class_mirror(holder)),
                      value_int(entry->method_handle.kind), value_ref(class_mirror(member.class)),
                      value_ref(*name), value_ref(*type))
        .ref;
}

static Ref resolve_argument(JavaThread *thread, Class *holder, unsigned index) {
    Value number = holder->pool.entries[index].number;
    switch (holder->pool.tags[index]) {
    case JVM_CONSTANT_Integer: return box_new(thread, TYPE_INT, number);
    case JVM_CONSTANT_Float: return box_new(thread, TYPE_FLOAT, number);
    case JVM_CONSTANT_Long: return box_new(thread, TYPE_LONG, number);
    case JVM_CONSTANT_Double: return box_new(thread, TYPE_DOUBLE, number);
    default: break;
    }
    const Ref *constant = resolve_constant(thread, holder, index);
    return constant ? *constant : 0;
}

static Ref resolve_arguments(JavaThread *thread, Class *holder, const BootstrapMethod *method) {
    if (!method->argument_count)
        return 0;
    Handle array =
        handle_new(thread, allocate_array(thread, array_classes[TYPE_REFERENCE], method->argument_count));
    for (unsigned i = 0; i < method->argument_count && !thread->exception; i++) {
        Ref argument = resolve_argument(thread, holder, method->arguments[i]);
        if (method->argument_count == 1 && argument && !class_is_array(ref_class(argument)))
            return argument;
        array_set_ref(*array, i, argument);
    }
    return *array;
}

bool bootstrap_prepare(JavaThread *thread, Class *holder, unsigned index, Bootstrap *bootstrap) {
    const ConstantPool *pool = &holder->pool;
    const BootstrapMethod *method = &pool->bootstraps[pool->entries[index].dynamic.bootstrap_index];
    // A dynamic constant may be among its own arguments.
    if (!java_stack_check_native(thread) ||
        !(bootstrap->method = resolve_constant(thread, holder, method->method_handle_index)))
        return false;
    bootstrap->name = handle_new(thread, resolve_string(thread, pool_member_name(pool, index)));
    if (!thread->exception)
        bootstrap->type =
            handle_new(thread, resolve_type(thread, holder, pool_member_descriptor(pool, index)));
    if (!thread->exception)
        bootstrap->arguments = handle_new(thread, resolve_arguments(thread, holder, method));
    return !thread->exception;
}

Ref invoke_dynamic_constant(JavaThread *thread, Class *holder, unsigned index) {
    HANDLE_SCOPE(thread);
    Bootstrap bootstrap;
    if (!bootstrap_prepare(thread, holder, index, &bootstrap))
        return 0;
    return CALL_KNOWN(thread, MethodHandleNatives, linkDynamicConstant, value_ref(class_mirror(holder)),
                      value_int((int32_t)index), value_ref(*bootstrap.method), value_ref(*bootstrap.name),
                      value_ref(*bootstrap.type), value_ref(*bootstrap.arguments))
        .ref;
}
