// Calling native methods, and the libraries that hold them.
#pragma once

#include "jvm/classfile/class.h"
#include "kernel/elf.h"

// Provides libjvm.so and loads libjava. Touches no Java object, so it may come before the other parts start,
// but must come after the options are parsed. Says why and exits if it cannot.
void jni_start(void);

// What every thread's `jni_functions` is.
extern const void *const jni_function_table;

// Links `method` if need be and runs it in native code. `locals` are those of its frame, which the caller has
// pushed; the caller also sees to `synchronized`. A result narrower than int comes extended. Can collect.
Value jni_call_native(JavaThread *thread, Method *method, Value *locals);

// A function of one of the JDK's own libraries, such as ("jimage", "JIMAGE_Open"), which is loaded if need
// be. Says why and exits if either is missing. May block.
void *jni_jdk_function(const char *library, const char *name);
