// Resolution of a field or method by name, for constant pools and method handles alike. All of it can run
// Java code, and fails with an exception pending.
#pragma once

#include "jvm/linker/resolve.h"

typedef struct {
    Class *class; // in which the search starts
    Symbol *name, *descriptor;
    Class *accessor; // whose access is checked, or NULL
    Class *user;     // whose loader must agree on the descriptor's classes, or NULL
} MemberReference;

// From a Fieldref, Methodref or InterfaceMethodref, whose class it resolves.
bool member_reference_read(JavaThread *thread, Class *holder, unsigned index, MemberReference *reference);

// JVMS 5.4.3.2.
Field *member_reference_find_field(JavaThread *thread, const MemberReference *reference);
// JVMS 5.4.3.4 if `is_interface`, and otherwise 5.4.3.3. For a signature-polymorphic method, its declaration.
Method *member_reference_find_method(JavaThread *thread, const MemberReference *reference, bool is_interface);

// How the invoke instruction `opcode` reaches the method that was found. Links the class. Not for
// signature-polymorphic methods.
bool member_reference_plan_call(JavaThread *thread, const MemberReference *reference, Method *method,
                                uint8_t opcode, ResolvedCall *call);
// The same for a virtual or interface call through a linked class, which cannot fail.
ResolvedCall resolve_dispatch(Class *referenced, Method *method);

// JVMS 2.9.3.
bool method_is_signature_polymorphic(const Method *method);

// The interned String.
Ref resolve_string(JavaThread *thread, const Symbol *text);
