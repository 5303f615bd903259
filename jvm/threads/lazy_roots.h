// Visiting the threads' roots after a pause, and not in it, so that the pause grows neither with the number
// of frames nor with their depth. Each thread is visited once: by itself, as it gets a core and before it
// runs on, or by the collector while it has none. Nothing here blocks or is a safepoint.
#pragma once

#include "jvm/threads/java_thread.h"

// In a stopped world, once all of the last round are visited. `visitor` is used by many cores at once.
void lazy_roots_begin(RootVisitor *visitor);
// For the collector: visits a thread that nobody else has. False if there is none.
bool lazy_roots_visit_next(void);
// Returns once the thread is visited. Call it before reading another thread's frames' references or locks.
void lazy_roots_settle(const JavaThread *thread);

// For the list of threads, under its lock.
void lazy_roots_note_listed(JavaThread *thread);
void lazy_roots_note_unlisted(JavaThread *thread);
