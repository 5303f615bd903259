#include "jvm/invoke/member_name.h"

#include "jvm/invoke/call_sites.h"
#include "jvm/jdk/reflection.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/failure.h"
#include "jvm/linker/initialize.h"
#include "jvm/linker/member_reference.h"
#include "jvm/linker/members.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/strings.h"

#include <stdlib.h>

// The bits of MemberName.flags above the access flags, from MethodHandleNatives.Constants.
enum {
    IS_METHOD = 0x10000,
    IS_CONSTRUCTOR = 0x20000,
    IS_FIELD = 0x40000,
    CALLER_SENSITIVE = 0x100000,
    TRUSTED_FINAL = 0x200000,
    REFERENCE_KIND_SHIFT = 24,
    REFERENCE_KIND_MASK = 0xf,
};

#define FLAGS_OF(member_name) KNOWN_FIELD(int32_t, member_name, MemberName, flags)
#define TARGET_OF(member_name) KNOWN_FIELD(void *, member_name, MemberName, target)

static int reference_kind(Ref member_name) {
    return FLAGS_OF(member_name) >> REFERENCE_KIND_SHIFT & REFERENCE_KIND_MASK;
}

Field *member_name_field(Ref member_name) {
    return FLAGS_OF(member_name) & IS_FIELD ? TARGET_OF(member_name) : NULL;
}

static void set_target(Ref member_name, void *target, const Class *holder, int flags, int kind) {
    FLAGS_OF(member_name) = flags | kind << REFERENCE_KIND_SHIFT;
    TARGET_OF(member_name) = target;
    SET_REF(member_name, MemberName, holder, class_mirror(holder));
    SET_REF(member_name, MemberName, clazz, class_mirror(holder));
}

static void set_field(Ref member_name, Field *field, bool is_setter) {
    int kind = is_setter ? JVM_REF_putField : JVM_REF_getField;
    if (field->access & JVM_ACC_STATIC)
        kind = is_setter ? JVM_REF_putStatic : JVM_REF_getStatic;
    int flags = field->access | IS_FIELD | (field_is_trusted_final(field) ? TRUSTED_FINAL : 0);
    set_target(member_name, field, field->holder, flags, kind);
}

static int kind_of_call(const ResolvedCall *call) {
    if (call->kind == CALL_VIRTUAL)
        return JVM_REF_invokeVirtual;
    if (call->kind == CALL_INTERFACE)
        return JVM_REF_invokeInterface;
    return method_is_static(call->method) ? JVM_REF_invokeStatic : JVM_REF_invokeSpecial;
}

static void set_call(Ref member_name, const ResolvedCall *call, const Class *referenced) {
    Method *method = call->method;
    int flags = method->access | (method_is_constructor(method) ? IS_CONSTRUCTOR : IS_METHOD) |
                (method->flags & METHOD_CALLER_SENSITIVE ? CALLER_SENSITIVE : 0);
    bool is_polymorphic = method_is_signature_polymorphic(method);
    if (is_polymorphic)
        flags &= ~JVM_ACC_VARARGS; // it has whatever type was asked for
    KNOWN_FIELD(CallKind, member_name, MemberName, kind) =
        is_polymorphic ? call_site_kind(method) : call->kind;
    set_target(member_name, method, method->holder, flags, kind_of_call(call));
    KNOWN_FIELD(int32_t, member_name, MemberName, table_index) = call->table_index;
    // The slot of an interface method means something only in the class through which it was found.
    if (call->kind == CALL_VIRTUAL && class_is_interface(method->holder))
        SET_REF(member_name, MemberName, clazz, class_mirror(referenced));
}

void member_name_set_method(Ref member_name, Method *method) {
    ResolvedCall call = resolve_dispatch(method->holder, method);
    set_call(member_name, &call, method->holder);
}

void member_name_init(JavaThread *thread, Handle member_name, Ref reflected) {
    if (ref_class(reflected) == LOADED_CLASS(Field)) {
        set_field(*member_name, reflection_field_of(reflected), false);
        return;
    }
    Method *method = reflection_method_of(reflected);
    // The JDK notices that such a method is left unresolved, and makes a stand-in.
    if (!method_is_signature_polymorphic(method) && class_link(thread, method->holder))
        member_name_set_method(*member_name, method);
}

void member_name_expand(JavaThread *thread, Handle member_name) {
    const Field *field = member_name_field(*member_name);
    const Method *method = member_name_method(*member_name);
    if (!TARGET_OF(*member_name)) {
        THROW(thread, InternalError, "nothing to expand");
        return;
    }
    if (!GET_REF(*member_name, MemberName, clazz))
        SET_REF(*member_name, MemberName, clazz, GET_REF(*member_name, MemberName, holder));
    if (!GET_REF(*member_name, MemberName, name))
        SET_REF(*member_name, MemberName, name, resolve_string(thread, field ? field->name : method->name));
    // The JDK turns a descriptor into a type when it needs one.
    if (!thread->exception && !GET_REF(*member_name, MemberName, type))
        SET_REF(*member_name, MemberName, type,
                string_from_symbol(thread, field ? field->descriptor : method->descriptor));
}

// `parameters` is a Class[], or null for a field's descriptor.
static Symbol *intern_descriptor(Ref parameters, const Class *type) {
    int32_t count = parameters ? array_length(parameters) : 0;
    size_t length = sizeof("()") + class_descriptor_length(type);
    for (int32_t i = 0; i < count; i++)
        length += class_descriptor_length(mirror_class(array_get_ref(parameters, i)));
    char *text = malloc(length);
    if (!text)
        return NULL;
    char *end = text;
    if (parameters) {
        *end++ = '(';
        for (int32_t i = 0; i < count; i++)
            end = class_write_descriptor(mirror_class(array_get_ref(parameters, i)), end);
        *end++ = ')';
    }
    Symbol *descriptor = symbol_intern(text, class_write_descriptor(type, end) - text);
    free(text);
    return descriptor;
}

// `type` is a MethodType, a Class or a String. The caller releases the symbol.
static Symbol *descriptor_of(JavaThread *thread, Ref type) {
    if (ref_class(type) == LOADED_CLASS(String))
        return string_to_symbol(thread, type);
    if (ref_class(type) == LOADED_CLASS(Class))
        return or_out_of_memory(thread, intern_descriptor(0, mirror_class(type)));
    if (ref_class(type) == LOADED_CLASS(MethodType))
        return or_out_of_memory(thread, intern_descriptor(GET_REF(type, MethodType, ptypes),
                                                          mirror_class(GET_REF(type, MethodType, rtype))));
    THROW(thread, InternalError, "unrecognized type");
    return NULL;
}

static bool resolve_as_field(JavaThread *thread, Handle member_name, MemberReference *reference) {
    reference->accessor = NULL; // Lookup checks the access to a field
    Field *field = member_reference_find_field(thread, reference);
    int kind = reference_kind(*member_name);
    if (field)
        set_field(*member_name, field, kind == JVM_REF_putField || kind == JVM_REF_putStatic);
    return field;
}

static bool resolve_as_method(JavaThread *thread, Handle member_name, const MemberReference *reference) {
    ResolvedCall call;
    if (!member_reference_resolve_handle(thread, reference, reference_kind(*member_name), &call))
        return false;
    // The JDK makes its own handles to invokeExact and its kin.
    if (method_is_class_initializer(call.method) ||
        (method_is_signature_polymorphic(call.method) && call_site_kind(call.method) == CALL_ADAPTER)) {
        THROW(thread, NoSuchMethodError, "method resolution failed");
        return false;
    }
    set_call(*member_name, &call, reference->class);
    return true;
}

bool member_name_resolve(JavaThread *thread, Handle member_name, Class *caller, bool adds_constraints) {
    if (TARGET_OF(*member_name))
        return true;
    Class *class = mirror_class(GET_REF(*member_name, MemberName, clazz));

    SCOPED_SYMBOL name = string_to_symbol(thread, GET_REF(*member_name, MemberName, name));
    SCOPED_SYMBOL descriptor = name ? descriptor_of(thread, GET_REF(*member_name, MemberName, type)) : NULL;
    if (!descriptor || !class_link(thread, class))
        return false;
    MemberReference reference = {class, name, descriptor, caller, adds_constraints ? caller : NULL};
    return FLAGS_OF(*member_name) & IS_FIELD ? resolve_as_field(thread, member_name, &reference)
                                             : resolve_as_method(thread, member_name, &reference);
}

bool member_name_is_absent(JavaThread *thread, Ref member_name) {
    const Class *class = mirror_class(GET_REF(member_name, MemberName, clazz));
    if (!(FLAGS_OF(member_name) & IS_METHOD) || class == LOADED_CLASS(MethodHandle))
        return false;
    SCOPED_SYMBOL name = string_to_symbol(thread, GET_REF(member_name, MemberName, name));
    SCOPED_SYMBOL descriptor = name ? descriptor_of(thread, GET_REF(member_name, MemberName, type)) : NULL;
    return !descriptor || !class_lookup_method(class, name, descriptor);
}
