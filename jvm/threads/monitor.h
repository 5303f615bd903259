// Java's monitors, and the other ways in which a thread waits. Those that take a handle can collect.
#pragma once

#include "jvm/threads/handles.h"

// Returns false, with OutOfMemoryError pending, if the lock could not be recorded.
bool monitor_enter(JavaThread *thread, Handle object);
// These throw IllegalMonitorStateException if the thread is not the owner.
void monitor_exit(JavaThread *thread, Ref object);
void monitor_wait(JavaThread *thread, Handle object, int64_t milliseconds);
void monitor_notify(JavaThread *thread, Ref object, bool all);
bool monitor_is_held_by(const JavaThread *thread, Ref object);

// Object.hashCode. Never collects.
int32_t object_identity_hash(JavaThread *thread, Ref object);
