// Access control (JVMS 5.4.4): packages, modules, nests and sealed classes.
#pragma once

#include "jvm/classfile/class.h"

// These never collect.
static inline bool class_is_in_same_package(const Class *first, const Class *second) {
    return first->package == second->package;
}
bool class_can_access(const Class *accessor, const Class *class);
bool security_manager_is_installed(void);
// Whether it is one of reflection's generated accessors, which may reach anything.
bool class_is_magic_accessor(const Class *class);
// Whether the sealed `super` names `class` as a permitted subclass.
bool class_permits(const Class *super, const Class *class);

// The rest can collect, and can fail with an exception pending.

// Throws IllegalAccessError unless `accessor` can access `class`.
bool class_check_access(JavaThread *thread, const Class *accessor, const Class *class);
// Asks the security manager, if there is one, whether `user` may find `class` through `loader`.
bool class_check_package_access(JavaThread *thread, const Class *user, const Loader *loader,
                                const Class *class);
// Whether `accessor` may use a member of `holder` with these flags, reached through `referenced`.
bool member_is_accessible(JavaThread *thread, Class *accessor, const Class *referenced, Class *holder,
                          unsigned access);
// A class whose claimed host is missing or disowns it is its own. Only a VirtualMachineError is thrown.
Class *class_nest_host(JavaThread *thread, Class *class);
bool class_is_nestmate(JavaThread *thread, Class *first, Class *second);
