// Thread.stop, suspend and resume. One thread leaves a request with another, which serves it at its next
// call, backward branch or interruptible wait. All of this can collect.
//
// The InternalError for an access beyond the end of a mapped file arrives the same way, so as on HotSpot it
// is late.
#pragma once

#include "jvm/threads/handles.h"

void control_start(void);

// These do nothing to a thread that is not alive.
void control_stop(JavaThread *thread, Handle target, Handle throwable);
void control_set_suspended(JavaThread *thread, Handle target, bool is_suspended);

static inline bool control_has_request(const JavaThread *thread) {
    return thread->stop_request || thread->is_suspended || thread->has_touched_lost_page;
}

// For where no exception may be thrown. The caller holds none of the JVM's locks.
void control_wait_while_suspended(const JavaThread *thread);
// Where an exception may be thrown: waits while the thread is suspended, and then throws what it was told to.
void control_serve(JavaThread *thread);
