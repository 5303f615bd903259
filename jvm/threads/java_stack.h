// A thread's Java stack: a reserved range whose pages are committed as frames reach them.
#pragma once

#include "jvm/threads/java_thread.h"

// `size` is as -Xss gives it.
Status java_stack_create(JavaThread *thread, size_t size);
void java_stack_destroy(JavaThread *thread);

// Lets a frame start at `frame`. False if the stack overflows. No safepoint.
bool java_stack_grow(JavaThread *thread, const Value *frame);

static inline bool java_stack_make_room(JavaThread *thread, const Value *frame) {
    return LIKELY((uintptr_t)frame < thread->stack_limit) || java_stack_grow(thread, frame);
}

// Puts back the limit that an interrupt has cleared, and gives way if that is still wanted. A safepoint.
void java_stack_poll(JavaThread *thread);

// Whether C code may go deeper. If not, throws StackOverflowError.
bool java_stack_check_native(JavaThread *thread);
// The kernel stack that goes with a Java stack of `size`.
size_t java_stack_native_size(size_t size);
