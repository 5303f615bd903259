// Linking (JVMS 5.4) and initialisation (JVMS 5.5). Both can run Java code, and return false with an
// exception pending. A class's vtable and itable are ready once it is linked.
#pragma once

#include "jvm/classfile/class.h"

bool class_link(JavaThread *thread, Class *class);
bool class_initialize_slowly(JavaThread *thread, Class *class);

static inline bool class_is_initialized(const Class *class) {
    // Partner: the release in finish_initialization, after which the static fields are visible.
    return __atomic_load_n(&class->state, __ATOMIC_ACQUIRE) == CLASS_INITIALIZED;
}

// Also succeeds while this very thread is initialising the class, so ask class_is_initialized before
// dropping a check for good.
static inline bool class_initialize(JavaThread *thread, Class *class) {
    return LIKELY(class_is_initialized(class)) || class_initialize_slowly(thread, class);
}
