// The handlers, as the rest of the interpreter sees them.
#pragma once

#include "jvm/interpreter/code.h"

#define HANDLER(name) Value name(const Instruction *pc, Value *frame, JavaThread *thread)

extern const Handler handlers[OPERATION_COUNT];
// One handler that does both, or NULL.
Handler handlers_fuse(Operation first, Operation second);

// The operations that may come second in a pair are the first rows of OPERATIONS.
#define SECOND_OPERATIONS(X, _) FREQUENT_OPERATIONS(X, _) CLOSING_OPERATIONS(X, _)

// The same two, for a collector with a snapshot or load barrier.
Handler handlers_with_barriers(Operation operation, const Instruction *instruction);
Handler handlers_fuse_with_barriers(Operation first, Operation second, const Instruction *pair);
// In `e` of a get_ref that reads a Reference's referent.
enum { READS_REFERENT = 1 };

// The handler of a resolved instruction by itself, under the running collector.
Handler handlers_select(Operation operation, const Instruction *instruction);
// What the instruction at `index` of finished code runs with, unless it is watched.
Handler code_handler(const Code *code, uint32_t index);

// Resolves the instruction's site, rewrites the instruction, and runs it.
HANDLER(handle_unresolved);
// Runs compiled code in place of the frame, as a method's entry or from a loop.
HANDLER(handle_compiled);
// Returns slot 0 to call_method.
HANDLER(handle_exit);

// Work that is too rare for a handler. It finds `thread->frame` and `thread->pc` set, so it may collect and
// throw. It returns the instruction to go on with, which matters only if no exception is pending.
typedef const Instruction *(*SlowPath)(const Instruction *pc, Value *frame, JavaThread *thread);
Value handle_slowly(const Instruction *pc, Value *frame, JavaThread *thread, SlowPath path);

// What handlers jump to when their quick case does not apply.
HANDLER(handle_check_cast_fully);
HANDLER(handle_instance_of_fully);
HANDLER(handle_store_ref_fully);
