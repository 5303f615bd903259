// Sleeping, parking and interrupting, with java.lang.Thread's and Unsafe's meanings.
#pragma once

#include "jvm/threads/java_thread.h"

// These two block. Sleeping throws InterruptedException and IllegalArgumentException.
void parking_sleep(JavaThread *thread, int64_t milliseconds);
void parking_park(JavaThread *thread, bool is_absolute, int64_t time);

void parking_unpark(Ref thread_object);
// Called after Java code has set the thread's `interrupted` field.
void parking_interrupt(Ref thread_object);

// From here on java_thread_of finds nothing for the thread's object, and nothing will unpark the thread.
void parking_disconnect(JavaThread *thread);

// What the ways of waiting share.
bool parking_is_interrupted(const JavaThread *thread);
// Clears the interrupt too. `message` may be NULL.
bool parking_throw_if_interrupted(JavaThread *thread, const char *message);
// Throws IllegalArgumentException if it is negative.
bool parking_check_timeout(JavaThread *thread, int64_t milliseconds);
// `count` times `unit` nanoseconds from now.
uint64_t parking_deadline(int64_t count, uint64_t unit);
bool parking_has_passed(uint64_t deadline);
