// The rare cases of instructions. See SlowPath in handlers.h.
#pragma once

#include "jvm/interpreter/handlers.h"

#define SLOW_PATH(name) \
    const Instruction *name(UNUSED const Instruction *pc, UNUSED Value *frame, UNUSED JavaThread *thread)

SLOW_PATH(slow_null_pointer);
SLOW_PATH(slow_index_out_of_bounds);
SLOW_PATH(slow_division_by_zero);
SLOW_PATH(slow_class_cast);
SLOW_PATH(slow_array_store);
SLOW_PATH(slow_call_failure);
SLOW_PATH(slow_throw);
SLOW_PATH(slow_unwind);

SLOW_PATH(slow_new_instance);
SLOW_PATH(slow_new_array);
SLOW_PATH(slow_box);
SLOW_PATH(slow_new_multi_array);
SLOW_PATH(slow_register_finalizer);
SLOW_PATH(slow_monitor_enter);
SLOW_PATH(slow_monitor_exit);

SLOW_PATH(slow_poll);
SLOW_PATH(slow_make_room_for_call);
SLOW_PATH(slow_reserve_frame);

// In tiers.c.
SLOW_PATH(slow_first_call);
SLOW_PATH(slow_hot_method);
SLOW_PATH(slow_hot_loop);
SLOW_PATH(slow_wants_compiling);

// Finds the handler for the pending exception, and leaves its frame in `thread->frame`. If there is none
// above the newest call_method, returns to that with the exception still pending. Can collect.
const Instruction *unwind(JavaThread *thread);
// Releases the locks of a frame that is left without running its handlers. A lock whose slot is null is
// passed over.
void unwind_without_handlers(JavaThread *thread, const Value *frame, const Code *code, const Instruction *pc);
