// The constants that java.lang.invoke computes (JVMS 5.4.3.5 and 5.4.3.6). All of this runs Java code, and
// fails with an exception pending.
#pragma once

#include "jvm/classfile/class.h"
#include "jvm/threads/handles.h"

// Loads the descriptor's classes as `accessor` sees them, and checks its access to them.
Ref invoke_method_type(JavaThread *thread, Class *accessor, const Symbol *descriptor);
Ref invoke_method_handle_constant(JavaThread *thread, Class *holder, unsigned index);
// A primitive comes boxed, and the value may be null.
Ref invoke_dynamic_constant(JavaThread *thread, Class *holder, unsigned index);

// What the bootstrap method of a Dynamic or InvokeDynamic entry is called with.
typedef struct {
    Handle method, name;
    Handle type;      // a Class or a MethodType
    Handle arguments; // null for none, a single one that is no array, or an Object[]
} Bootstrap;

// The handles are in the caller's scope.
bool bootstrap_prepare(JavaThread *thread, Class *holder, unsigned index, Bootstrap *bootstrap);
