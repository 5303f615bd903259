// Calls between C and Java.
#pragma once

#include "jvm/classfile/class.h"

// For every new Method.
void method_set_first_entries(Method *method);

// Runs exactly `method`, whose class the caller has initialised. `arguments` has one value for the receiver
// and one for each parameter; they are in a frame before anything can collect. No exception may be pending.
Value call_method(JavaThread *thread, Method *method, const Value *arguments);
#define CALL(thread, method, ...) call_method(thread, method, (const Value[]){__VA_ARGS__})

// The steps of a call, for the compiler's run-time support. The first says where a callee's frame goes; the
// second also makes room, or throws StackOverflowError. The third runs from `pc`, or throws from there if an
// exception is pending.
Value *call_next_frame(const JavaThread *thread);
Value *call_make_frame(JavaThread *thread);
Value call_run_frame(JavaThread *thread, Method *method, Value *frame, const struct Instruction *pc);

// A method written in the JVM's own C. It runs in the JVM, in a frame of its own, inside a handle scope.
// `arguments` are its local variables: long and double take two, and `&arguments[n].ref` is a handle.
typedef Value (*BuiltinFunction)(JavaThread *thread, Value *arguments);

typedef struct {
    const char *name, *descriptor;
    BuiltinFunction function;
} Builtin;

// Gives methods of a boot class, native or not, their bodies. `builtins` ends with a zeroed row.
// Only during start-up, before Java code runs.
void builtins_register(const char *class_name, const Builtin *builtins);

// An intrinsic is a builtin that is tried first, for a method that has bytecode and is not synchronized. If
// it returns this, which as a double is a NaN and as anything narrower is impossible, the bytecode runs after
// all. So one that returns a long or a double must have no effects.
#define INTRINSIC_DECLINED ((Value){.bits = 0x7ff4000000000000})
void intrinsics_register(const char *class_name, const Builtin *intrinsics);

// A leaf is what compiled code tries before it calls a method, of any kind. It has no frame and no handle
// scope, so it must not poll, collect or throw. It may decline as an intrinsic does.
void leaves_register(const char *class_name, const Builtin *leaves);

// Defines `name`_leaf, which runs the builtin if the condition on its `arguments` makes that a leaf.
#define LEAF_IF(name, condition)                                                              \
    static __attribute__((flatten)) Value name##_leaf(JavaThread *thread, Value *arguments) { \
        return LIKELY(condition) ? name(thread, arguments) : INTRINSIC_DECLINED;              \
    }
