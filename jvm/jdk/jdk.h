// The native methods of the JDK's core classes that only a JVM can supply.
//
// Nearly all are builtins (jvm/interpreter/call.h), which skip libjava's wrapper and JNI. A builtin wins over
// a JNI registration of the same method, so the JVM_* function behind such a wrapper is never called.
#pragma once

#include "jvm/classfile/types.h"

// Registers the builtins. During start-up, before any class is linked.
void jdk_start(void);
// Starts the thread that runs Java's signal handlers, once Java threads can be made. Can collect.
void jdk_start_signal_dispatcher(JavaThread *thread);
