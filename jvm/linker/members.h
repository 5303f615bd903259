// Looking up fields and methods, with no access check. Nothing here collects or throws: NULL means absent.
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/classfile/class.h"

// Declared by that very class. Injected fields are never found.
Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor);
Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor);

// JVMS 5.4.3.2.
Field *class_lookup_field(const Class *class, const Symbol *name, const Symbol *descriptor);
// JVMS 5.4.3.3 for a class and 5.4.3.4 for an interface, but for signature-polymorphic methods.
Method *class_lookup_method(const Class *class, const Symbol *name, const Symbol *descriptor);
// The same, by text.
Field *class_lookup_field_named(const Class *class, const char *name, const char *descriptor);
Method *class_lookup_method_named(const Class *class, const char *name, const char *descriptor);

// What a virtual or interface call of `resolved` runs on an instance of `receiver_class` (JVMS 5.4.6).
// It may be abstract or a stand-in, which throw when called. NULL if the class lacks the method's interface.
Method *class_select_method(const Class *receiver_class, Method *resolved);

// The only non-abstract one among the maximally specific superinterface methods (JVMS 5.4.3.3), or else any
// of them. `*rival` is a second non-abstract one, or NULL.
Method *class_lookup_in_superinterfaces(const Class *class, const Symbol *name, const Symbol *descriptor,
                                        Method **rival);

static inline bool method_is_constructor(const Method *method) {
    return method->name->text[0] == '<' && method->name->text[1] == 'i';
}

static inline bool method_is_class_initializer(const Method *method) {
    return method->name->text[0] == '<' && method->name->text[1] == 'c';
}

// Whether it takes part in overriding.
static inline bool method_is_virtual(const Method *method) {
    return !(method->access & (JVM_ACC_STATIC | JVM_ACC_PRIVATE)) && method->name->text[0] != '<';
}

// Whether it is public or protected.
static inline bool method_is_inherited_anywhere(const Method *method) {
    return method->access & (JVM_ACC_PUBLIC | JVM_ACC_PROTECTED);
}

// Whether no class can override it.
static inline bool method_is_final(const Method *method) {
    return (method->access & (JVM_ACC_FINAL | JVM_ACC_PRIVATE)) || (method->holder->access & JVM_ACC_FINAL);
}

// Whether not even reflection may change it.
bool field_is_trusted_final(const Field *field);
bool class_is_record(const Class *class);

// For the definer, with its own arena, before any member is looked up. False when memory has run out.
bool class_index_members(Class *class, Arena *arena);
