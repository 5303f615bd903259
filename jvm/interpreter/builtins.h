// Finds the C function that is a method's body.
#pragma once

#include "jvm/interpreter/call.h"

// A registered builtin, the way into JNI for any other native method, or what throws in place of an abstract
// one. NULL if the method's bytecode is to run. Never collects.
BuiltinFunction builtins_find(const Method *method);
// NULL unless one is registered for the method.
BuiltinFunction builtins_find_intrinsic(const Method *method);
BuiltinFunction builtins_find_leaf(const Method *method);

static inline bool method_is_named(const Method *method, const char *holder, const char *name,
                                   const char *descriptor) {
    return symbol_equals(method->name, name) && symbol_equals(method->holder->name, holder) &&
           symbol_equals(method->descriptor, descriptor);
}
