// jdk.internal.misc.Unsafe and ScopedMemoryAccess, as builtins.
#pragma once

#include "jvm/jdk/natives.h"

// Registers the builtins. During start-up, before any class is linked.
void unsafe_start(void);

// Its parts.
extern const Builtin unsafe_access_builtins[], unsafe_memory_builtins[], unsafe_memory_leaves[];

// What an (Object, long) pair of arguments names: a place in the object, or an absolute address if that is
// null.
static inline void *unsafe_address(const Value *pair) {
    return (void *)((uintptr_t)ref_object(pair[0].ref) + pair[1].bits);
}
