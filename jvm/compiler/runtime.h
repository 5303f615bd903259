// What compiled code calls. See stubs.h. Any of it may collect and throw.
#pragma once

#include "jvm/compiler/stubs.h"
#include "jvm/interpreter/call.h"

Value runtime_call_interpreter(JavaThread *thread, Method *method);
// Finishes the newest compiled frame's method in the interpreter, and returns its result. The oldest frame of
// a run is only rebuilt, for compiled_run to go on with.
Value runtime_deoptimize(JavaThread *thread);

// RuntimeFunctions, with their arguments.
Value runtime_poll(JavaThread *thread);
Value runtime_enter_method(JavaThread *thread);    // a poll that also checks for stack overflow
Value runtime_new_instance(JavaThread *thread);    // class
Value runtime_new_array(JavaThread *thread);       // class, length
Value runtime_new_multi_array(JavaThread *thread); // class, dimensions, lengths...
Value runtime_monitor_enter(JavaThread *thread);   // object
Value runtime_monitor_exit(JavaThread *thread);    // object
Value runtime_identity_hash(JavaThread *thread);
Value runtime_is_subtype(JavaThread *thread); // class, supertype
Value runtime_evaluate(JavaThread *thread);   // Operation, left, right
Value runtime_unbox(JavaThread *thread);      // box
