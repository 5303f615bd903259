// Vtables and itables: method selection (JVMS 5.4.6), done in advance for each class.
//
// A vtable starts as a copy of the superclass's. It has a slot for each method that can be overridden, and
// for each interface method that no class declares, so that invokevirtual never needs the itable. The
// `vtable` of an interface lists the methods that its itable rows are for.
#pragma once

#include "jvm/classfile/class.h"

// The supertypes must have their tables. Threads may race to call this. False when memory has run out.
bool tables_build(Class *class);
// The slot for the interface method in a class's vtable, or NO_TABLE_INDEX.
int32_t tables_interface_slot(const Class *class, const Method *method);
// Imposes the loading constraints of overriding (JVMS 5.4.2). Can throw.
bool tables_check_constraints(JavaThread *thread, const Class *class);
