// References held outside the heap.
#pragma once

#include "jvm/classfile/types.h"
#include "kernel/lock.h"

typedef struct RootVisitor {
    void (*reference)(struct RootVisitor *visitor, Ref *slot); // the slot may hold null
    void (*loader)(struct RootVisitor *visitor, Loader *loader); // one of its methods is running
} RootVisitor;

// Slots that never move, read as `*slot`. A young collection skips those not written since their referents
// became old. Ready to use when zeroed. Nothing here blocks or collects.
typedef struct {
    SpinLock lock;
    struct RootChunk *chunks;
} RootTable;

extern RootTable roots_strong; // JNI global references, and the JVM's own
extern RootTable roots_weak;   // cleared as phantom references are

// NULL when memory has run out.
Ref *root_add(RootTable *table, Ref value);
void root_set(Ref *slot, Ref value);
void root_remove(RootTable *table, Ref *slot);
void root_table_destroy(RootTable *table);
