// java.lang.invoke.MemberName: the JDK's name for a method or field, which the JVM resolves.
#pragma once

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

// The static method that invokeBasic calls, with the handle as its first argument.
static inline Method *method_handle_entry(Ref method_handle) {
    return member_name_method(GET_REF(GET_REF(method_handle, MethodHandle, form), LambdaForm, vmentry));
}

// Makes it name exactly `method`, as a stack frame's does. The JDK expands the rest later. Never collects.
void member_name_set_method(Ref member_name, Method *method);
