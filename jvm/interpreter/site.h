// Resolving sites, and choosing the targets of calls.
#pragma once

#include "jvm/interpreter/code.h"
#include "jvm/linker/well_known.h"

// Resolves the site of an unresolved instruction, and initialises the class that it needs. Fills in the
// instruction and returns its handler, or NULL with an exception pending. Can collect.
Handler site_quicken(JavaThread *thread, Value *frame, Instruction *instruction);

// The rest never collects or throws.

// Whether it is resolved, and needs no class that is not yet initialised.
bool site_is_ready(const Site *site);
// Fills in what the instruction needs from its resolved site, and returns the operation that it becomes.
Operation site_specialize(Site *site, Instruction *instruction, Operation operation);

// What a virtual, interface or direct call runs on an instance of `receiver`. NULL if the call must throw.
Method *site_target(const Site *site, const Class *receiver);
// For any resolved call, whose arguments are in `callee`. Adds the appendix, and notes the receiver's class.
// NULL if the call must throw.
Method *site_select(Site *site, Value *callee);

static inline bool field_is_referent(const Field *field) {
    return field->holder == LOADED_CLASS(Reference) && field->offset == OFFSET_OF(Reference, referent);
}

// Collectors clear a referent, and a program may wait for that in a loop.
static inline bool field_changes_unseen(const Field *field) {
    return field->access & JVM_ACC_VOLATILE || field_is_referent(field);
}
