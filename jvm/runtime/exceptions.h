// Throwing from C. A function that fails leaves `thread->exception` pending and returns NULL, null or false.
// All of this can collect.
#pragma once

#include "jvm/threads/handles.h"

// `class_name` is an internal name known to the boot loader. `format` may be NULL, for no message.
void throw_new(JavaThread *thread, const char *class_name, const char *format, ...) PRINTF_LIKE(3);
// Replaces the pending exception with a new one that has it as its cause.
void throw_wrapped(JavaThread *thread, const char *class_name, const char *format, ...) PRINTF_LIKE(3);

#define THROW(thread, java_lang_class, ...) throw_new(thread, "java/lang/" #java_lang_class, __VA_ARGS__)

typedef enum {
    OUT_OF_HEAP,
    OUT_OF_GC_OVERHEAD,
    OUT_OF_ARRAY_SIZE,
    OUT_OF_METASPACE,
    OUT_OF_NATIVE_MEMORY,
} OutOfMemoryKind;

extern const char *const out_of_memory_messages[];

// Works with a full heap, and never collects twice over.
void throw_out_of_memory(JavaThread *thread, OutOfMemoryKind kind);

void throw_stack_overflow(JavaThread *thread);
void throw_class_cast(JavaThread *thread, const Class *class, const Class *wanted);
// Makes the errors that cannot be made when they are needed. During start-up.
void exceptions_start(JavaThread *thread);

// Clears the pending exception and returns it.
static inline Ref exception_take(JavaThread *thread) {
    Ref exception = thread->exception;
    thread->exception = 0;
    return exception;
}

// Whether the pending exception is an instance of the boot class with this internal name. Never collects.
bool exception_is(const JavaThread *thread, const char *class_name);
