// Mirrors: the java.lang.Class of each class, which also holds its static fields. Every loaded class has one.
#pragma once

#include "jvm/linker/well_known.h"
#include "jvm/threads/handles.h"

// NULL for a mirror that has only just been allocated.
static inline Class *mirror_class(Ref mirror) {
    return (Class *)(uintptr_t)KNOWN_FIELD(uint32_t, mirror, Class, record);
}

static inline Ref class_mirror(const Class *class) {
    return *class->mirror;
}

// For the definer. The handles may be NULL. Lays out the static fields too. Can collect.
bool mirror_create(JavaThread *thread, Class *class, Handle protection_domain, Handle class_data);
// Under linker_lock. The boot loader's first modules get their objects late, so this may come twice.
void mirror_set_module(const Class *class);
// For a class that will not be published, whether or not it has a mirror.
void mirror_discard(const Class *class);
