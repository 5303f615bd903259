// Between java.lang.reflect's objects and the members that they stand for.
#pragma once

#include "jvm/threads/handles.h"

// These can collect and load classes. The first makes a Constructor of an <init>, and a Method of any other.
Ref reflection_new_executable(JavaThread *thread, Method *method);
Ref reflection_new_field(JavaThread *thread, Field *field);

// These never collect.
Method *reflection_method_of(Ref executable);
Field *reflection_field_of(Ref field);

// Converts `object` to `type` as a method invocation would, or throws IllegalArgumentException. Only then
// can it collect.
bool reflection_unbox(JavaThread *thread, Ref object, const Class *type, Value *value);
