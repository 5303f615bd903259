// java.lang.ref: discovery during a trace, and the list of references that the Reference Handler is to queue.
// The JVM_* functions and builtins of java.lang.ref are defined here too.
#pragma once

#include "jvm/threads/handles.h"

// Calls Finalizer.register. For Object.<init> on an instance whose class has_finalizer. Can collect and throw.
void references_register_finalizer(JavaThread *thread, Ref object);
