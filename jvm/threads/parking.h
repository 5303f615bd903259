// Sleeping, parking and interrupting, with java.lang.Thread's and Unsafe's meanings.
#pragma once

#include "jvm/threads/java_thread.h"

// These two block. Sleeping throws InterruptedException and IllegalArgumentException.
void parking_sleep(JavaThread *thread, int64_t milliseconds);
void parking_park(JavaThread *thread, bool is_absolute, int64_t time);

void parking_unpark(Ref thread_object);
// Called after Java code has set the thread's `interrupted` field.
void parking_interrupt(Ref thread_object);
