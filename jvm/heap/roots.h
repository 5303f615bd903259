// References held outside the heap.
#pragma once

#include "jvm/classfile/types.h"
#include "kernel/lock.h"

// In one pass over the roots, each slot is to be visited exactly once.
typedef struct RootVisitor {
    void (*reference)(struct RootVisitor *visitor, Ref *slot);   // the slot may hold null
    void (*loader)(struct RootVisitor *visitor, Loader *loader); // one of its methods is running
} RootVisitor;

// The `loader` of a visitor that unloads nothing.
void root_ignore_loader(RootVisitor *visitor, Loader *loader);

typedef struct RootChunk RootChunk;

// Slots that never move, read as `*slot`. A young collection skips those not written since their referents
// became old. Ready to use when zeroed. Nothing here blocks or collects.
typedef struct {
    SpinLock lock;
    RootChunk *chunks;
    RootChunk *available; // those with a free slot
} RootTable;

extern RootTable roots_strong; // JNI global references, and the JVM's own
extern RootTable roots_weak;   // cleared as phantom references are; read with barrier_load_weak

// NULL when memory has run out.
Ref *root_add(RootTable *table, Ref value);
void root_set(Ref *slot, Ref value);
void root_remove(RootTable *table, Ref *slot);
void root_table_destroy(RootTable *table);

// The rest is for collectors. Workers that share a cursor share out the chunks behind it.
void root_table_visit(RootChunk **cursor, RootVisitor *visitor);
// The same for a whole table, in a running world. It may miss slots that are added meanwhile.
void root_table_visit_running(RootTable *table, RootVisitor *visitor);
// As root_set does: has the slot's chunk remembered if its object is young, or in a condemned region.
void root_remember_if_moving(const Ref *slot);
// A cursor over the chunks of all strong tables, or of roots_weak, that may refer to young objects.
RootChunk *roots_take_young(bool is_weak);
// Keeps those that still do. With a NULL `visitor`, it only forgets the others.
void roots_visit_young(RootChunk **cursor, RootVisitor *visitor);
// For the verifier: whether a young collection would visit this slot of a table.
bool root_is_remembered(const Ref *slot);
// Roughly how many slots lie behind a cursor. It stops counting once there are very many.
size_t root_chunks_weigh(const RootChunk *cursor, bool is_young);
// Slow, for JNI's GetObjectRefType. `slot` may be any address.
bool root_table_contains(RootTable *table, const Ref *slot);
