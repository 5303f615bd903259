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
// How a method handle of this JVM_REF_* kind reaches the method. Links the class.
bool member_reference_resolve_handle(JavaThread *thread, const MemberReference *reference, int kind,
                                     ResolvedCall *call);
// How a virtual or interface call through a linked class reaches the method. Never collects.
ResolvedCall resolve_dispatch(Class *referenced, Method *method);

// JVMS 2.9.3.
bool method_is_signature_polymorphic(const Method *method);

// The interned String.
Ref resolve_string(JavaThread *thread, const Symbol *text);
