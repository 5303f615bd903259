// The memory of hot code. Like machine code, and unlike cold code, it is no part of the metaspace. It is
// freed with its loader, or once newer code has superseded it and nothing uses it.
#pragma once

#include "jvm/interpreter/code.h"

// Zeroed, and added to what `holdings` will free. NULL when memory has run out.
void *hot_code_allocate(CodeHoldings *holdings, size_t size);
// For a translation that has failed.
void hot_code_abandon(const Method *method, CodeHoldings *holdings);
// Makes the code its method's newest. False when memory has run out.
bool hot_code_publish(Code *code);

// In a stopped world: supersedes the code that builds on a call site's old target, with nothing newer yet.
void hot_code_drop_users_of(Ref target);

// Keep code that no frame is in across a safepoint.
void hot_code_pin(const Code *code);
void hot_code_unpin(const Code *code);

size_t hot_code_size(void);
// It may take only a share of the machine's memory, since the program can do without it.
bool hot_code_has_room(void);
// Whether enough has been superseded since the last sweep to pay for another.
bool hot_code_wants_sweep(void);

// A sweep stops the world, and sets `is_active` where a frame is. These two follow. The first takes out the
// code that it calls unused, and the second frees that once the world runs again.
Code *hot_code_take_unused(void);
void hot_code_free_all(Code *unused);

static inline bool hot_code_is_unused(const Code *code) {
    return code->is_superseded && !code->is_active && !code->pins;
}
