#include "jvm/linker/member_reference.h"

#include "jvm/linker/access.h"
#include "jvm/linker/constraints.h"
#include "jvm/linker/describe.h"
#include "jvm/linker/members.h"
#include "jvm/runtime/exceptions.h"

// From this version on, only an initializer may write a final field.
enum { STRICT_FINAL_VERSION = 53 };

static bool check_access(JavaThread *thread, const MemberReference *reference, const Field *field) {
    Class *accessor = reference->accessor;
    if (!accessor || member_is_accessible(thread, accessor, reference->class, field->holder, field->access))
        return true;
    if (!thread->exception)
        THROW(thread, IllegalAccessError, "class %s tried to access %sfield %s.%s (%s)%s",
              names_class(accessor).text, describe_restriction(field->access),
              names_class(field->holder).text, field->name->text,
              describe_places(accessor, field->holder).text,
              describe_nest_errors(accessor, field->holder, field->access).text);
    return false;
}

static bool check_constraints(JavaThread *thread, const Class *user, const Field *field) {
    const Class *holder = field->holder;
    Name type;
    if (!user || constraints_add(thread, field->descriptor, user, holder, &type))
        return true;
    if (!thread->exception)
        THROW(thread, LinkageError,
              "loader constraint violation: when resolving field \"%s\" of type %s, the class loader %s of "
              "the current class, %s, and the class loader %s for the field's defining %s, %s, have "
              "different Class objects for type %s (%s; %s)",
              field->name->text, type.text, describe_loader(user->loader).text, names_class(user).text,
              describe_loader(holder->loader).text, describe_kind(holder), names_class(holder).text,
              type.text, describe_place_and_parent(user).text, describe_place_and_parent(holder).text);
    return false;
}

Field *member_reference_find_field(JavaThread *thread, const MemberReference *reference) {
    Field *field = class_lookup_field(reference->class, reference->name, reference->descriptor);
    if (!field) {
        THROW(thread, NoSuchFieldError, "%s", reference->name->text);
        return NULL;
    }
    return check_access(thread, reference, field) && check_constraints(thread, reference->user, field) ? field
                                                                                                       : NULL;
}

static const char *describe_storage(bool is_static) {
    return is_static ? "static" : "non-static";
}

static bool check_final_update(JavaThread *thread, const Method *caller, const Class *referenced,
                               const Field *field) {
    bool is_static = field->access & JVM_ACC_STATIC;
    bool is_initializer = is_static ? method_is_class_initializer(caller) : method_is_constructor(caller);
    if (caller->holder != field->holder)
        THROW(thread, IllegalAccessError,
              "Update to %s final field %s.%s attempted from a different class (%s) than the field's "
              "declaring class",
              describe_storage(is_static), names_class(referenced).text, field->name->text,
              names_class(caller->holder).text);
    else if (!is_initializer && field->holder->major_version >= STRICT_FINAL_VERSION)
        THROW(thread, IllegalAccessError,
              "Update to %s final field %s.%s attempted from a different method (%s) than the initializer "
              "method %s ",
              describe_storage(is_static), names_class(referenced).text, field->name->text,
              caller->name->text, is_static ? "<clinit>" : "<init>");
    return !thread->exception;
}

static bool check_use(JavaThread *thread, const Method *caller, const Class *referenced, const Field *field,
                      uint8_t opcode) {
    bool expects_static = opcode == JVM_OPC_getstatic || opcode == JVM_OPC_putstatic;
    if (expects_static != ((field->access & JVM_ACC_STATIC) != 0)) {
        THROW(thread, IncompatibleClassChangeError, "Expected %s field %s.%s",
              describe_storage(expects_static), names_class(referenced).text, field->name->text);
        return false;
    }
    bool is_update = opcode == JVM_OPC_putfield || opcode == JVM_OPC_putstatic;
    return !is_update || !(field->access & JVM_ACC_FINAL) ||
           check_final_update(thread, caller, referenced, field);
}

Field *resolve_field(JavaThread *thread, Method *caller, unsigned index, uint8_t opcode) {
    MemberReference reference;
    if (!member_reference_read(thread, caller->holder, index, &reference))
        return NULL;
    // Any thread would find the same field, or fail in the same way.
    void **slot = &caller->holder->pool.resolved[index];
    Field *field = *slot;
    if (!field && (field = member_reference_find_field(thread, &reference)))
        *slot = field;
    return field && check_use(thread, caller, reference.class, field, opcode) ? field : NULL;
}
