// The native methods of java.lang.invoke.
#include "jvm/invoke/member_name.h"

#include "jvm/heap/allocate.h"
#include "jvm/interpreter/call_site_trust.h"
#include "jvm/linker/arrays.h"
#include "jvm/linker/mirror.h"
#include "jvm/runtime/boxes.h"
#include "jvm/runtime/exceptions.h"

// MethodHandles.Lookup.UNCONDITIONAL: the public lookup, whose class is arbitrary.
enum { LOOKUP_UNCONDITIONAL = 0x20 };

static Value init(JavaThread *thread, Value *arguments) {
    member_name_init(thread, &arguments[0].ref, arguments[1].ref);
    return VALUE_VOID;
}

static Value expand(JavaThread *thread, Value *arguments) {
    member_name_expand(thread, &arguments[0].ref);
    return VALUE_VOID;
}

static Value resolve(JavaThread *thread, Value *arguments) {
    Class *caller = arguments[1].ref ? mirror_class(arguments[1].ref) : NULL;
    bool is_speculative = arguments[3].i;
    if (is_speculative && member_name_is_absent(thread, arguments[0].ref))
        return value_ref(0);
    if (member_name_resolve(thread, &arguments[0].ref, caller, !(arguments[2].i & LOOKUP_UNCONDITIONAL)))
        return arguments[0];
    if (is_speculative && exception_is(thread, "java/lang/LinkageError"))
        exception_take(thread);
    return value_ref(0);
}

static const Field *resolved_field(JavaThread *thread, Ref member_name) {
    const Field *field = member_name_field(member_name);
    if (!field)
        THROW(thread, InternalError, "mname not resolved");
    return field;
}

static Value field_offset(JavaThread *thread, Value *arguments) {
    const Field *field = resolved_field(thread, arguments[0].ref);
    return value_long(field ? field->offset : 0);
}

static Value static_field_base(JavaThread *thread, Value *arguments) {
    const Field *field = resolved_field(thread, arguments[0].ref);
    return value_ref(field ? class_mirror(field->holder) : 0);
}

// For the JDK's assertions: {offset, holder} or {table index, member name}.
static Value get_member_info(JavaThread *thread, Value *arguments) {
    const Field *field = member_name_field(arguments[0].ref);
    int64_t index = field ? (int64_t)field->offset : member_name_table_index(arguments[0].ref);
    Handle box = handle_new(thread, box_new(thread, TYPE_LONG, value_long(index)));
    Ref pair = *box ? allocate_array(thread, array_classes[TYPE_REFERENCE], 2) : 0;
    if (pair) {
        array_set_ref(pair, 0, *box);
        array_set_ref(pair, 1, field ? class_mirror(field->holder) : arguments[0].ref);
    }
    return value_ref(pair);
}

static Value set_call_site_target(JavaThread *thread, Value *arguments) {
    call_site_set_target(thread, arguments[0].ref, arguments[1].ref);
    return VALUE_VOID;
}

static Value do_nothing(JavaThread *thread UNUSED, Value *arguments UNUSED) {
    return VALUE_VOID;
}

static Value refuse_invoke(JavaThread *thread, Value *arguments UNUSED) {
    THROW(thread, UnsupportedOperationException, "MethodHandle.invoke cannot be invoked reflectively");
    return VALUE_VOID;
}

static Value refuse_invoke_exact(JavaThread *thread, Value *arguments UNUSED) {
    THROW(thread, UnsupportedOperationException, "MethodHandle.invokeExact cannot be invoked reflectively");
    return VALUE_VOID;
}

#define J_CALL_SITE "Ljava/lang/invoke/CallSite;"

// Nothing in the JDK reaches getMembers, and copyOutBootstrapArguments serves only a JVM that does not pass
// a bootstrap method all its arguments.
static const Builtin natives[] = {
    {"registerNatives", "()V", do_nothing},
    {"init", "(" J_MEMBER_NAME J_OBJECT ")V", init},
    {"expand", "(" J_MEMBER_NAME ")V", expand},
    {"resolve", "(" J_MEMBER_NAME J_CLASS "IZ)" J_MEMBER_NAME, resolve},
    {"objectFieldOffset", "(" J_MEMBER_NAME ")J", field_offset},
    {"staticFieldOffset", "(" J_MEMBER_NAME ")J", field_offset},
    {"staticFieldBase", "(" J_MEMBER_NAME ")" J_OBJECT, static_field_base},
    {"getMemberVMInfo", "(" J_MEMBER_NAME ")" J_OBJECT, get_member_info},
    {"setCallSiteTargetNormal", "(" J_CALL_SITE J_METHOD_HANDLE ")V", set_call_site_target},
    {"setCallSiteTargetVolatile", "(" J_CALL_SITE J_METHOD_HANDLE ")V", set_call_site_target},
    // Code keeps the sites that it builds on alive, so a dead one has nothing to clear.
    {"clearCallSiteContext", "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V", do_nothing},
    // The JVM's list of constants for the JDK to compare with its own, which is empty outside debug builds of
    // HotSpot too.
    {"getNamedCon", "(I[" J_OBJECT ")I", do_nothing},
    {0},
};

static const Builtin method_handle_natives[] = {
    {"invoke", "([" J_OBJECT ")" J_OBJECT, refuse_invoke},
    {"invokeExact", "([" J_OBJECT ")" J_OBJECT, refuse_invoke_exact},
    {0},
};

void invoke_start(void) {
    builtins_register("java/lang/invoke/MethodHandleNatives", natives);
    builtins_register("java/lang/invoke/MethodHandle", method_handle_natives);
}
