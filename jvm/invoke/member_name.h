// java.lang.invoke.MemberName: the JDK's name for a method or field, which the JVM resolves.
#pragma once

#include "jvm/linker/resolve.h"
#include "jvm/linker/well_known.h"
#include "jvm/threads/handles.h"

// Registers the native methods of java.lang.invoke.
void invoke_start(void);

// What linkToStatic and linkToSpecial call. For linkToInterface, its holder picks the itable row.
static inline Method *member_name_method(Ref member_name) {
    return KNOWN_FIELD(Method *, member_name, MemberName, target);
}

// In the vtable for linkToVirtual, and in the itable row for linkToInterface.
static inline int32_t member_name_table_index(Ref member_name) {
    return KNOWN_FIELD(int32_t, member_name, MemberName, table_index);
}

// CALL_INVOKE_BASIC or above if it names that primitive, which has no code to call. Only a LambdaForm that
// the JDK interprets calls one through a MemberName.
static inline CallKind member_name_kind(Ref member_name) {
    return KNOWN_FIELD(CallKind, member_name, MemberName, kind);
}

// The static method that invokeBasic calls, with the handle as its first argument.
static inline Method *method_handle_entry(Ref method_handle) {
    return member_name_method(GET_REF(GET_REF(method_handle, MethodHandle, form), LambdaForm, vmentry));
}

// Makes it name exactly `method`, as a stack frame's does. The JDK expands the rest later. Never collects.
void member_name_set_method(Ref member_name, Method *method);

// MethodHandleNatives' operations on one. They can collect and throw.
// From a reflected Field, Method or Constructor.
void member_name_init(JavaThread *thread, Handle member_name, Ref reflected);
// Fills in whichever of the class, name and type are missing.
void member_name_expand(JavaThread *thread, Handle member_name);
// Finds the member by class, name and type. `caller` may be NULL, for no checks.
bool member_name_resolve(JavaThread *thread, Handle member_name, Class *caller, bool adds_constraints);
// A quick answer for a speculative lookup, which would otherwise make an error only to drop it.
bool member_name_is_absent(JavaThread *thread, Ref member_name);
// NULL unless it is a field's, and resolved. Never collects.
Field *member_name_field(Ref member_name);
