// The life of a java.lang.Thread. All of this can collect.
#pragma once

#include "jvm/threads/handles.h"

// Thread.start. A `stack_size` of zero means -Xss.
void java_thread_start(JavaThread *thread, Handle thread_object, size_t stack_size);
// Starts a daemon in the system thread group that runs `function` in the JVM.
void java_thread_start_service(JavaThread *thread, const char *name, void (*function)(JavaThread *));
// Each thread that `parent` starts from now on calls `listener` if its run method throws, with the exception
// still pending. Only one parent is watched at a time; a NULL `parent` is none.
void java_thread_watch_children(JavaThread *parent, void (*listener)(JavaThread *child));

// Makes the system and main thread groups, during start-up.
void java_thread_create_groups(JavaThread *thread);
// Gives a thread that Java did not start its java.lang.Thread. A NULL `group` means the main one,
// and a NULL `name` the next Thread-N.
bool java_thread_adopt(JavaThread *thread, const char *name, Handle group, bool is_daemon);
// Ends the thread as Java sees it, after reporting a pending exception as uncaught. The record remains.
void java_thread_finish(JavaThread *thread);
// Returns once all other threads are daemons. `is_counted` says whether the caller has a java.lang.Thread.
void java_thread_await_others(bool is_counted);
