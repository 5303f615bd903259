// Why a class file was refused. The parser and the verifier report this as data, so they need no running JVM.
#pragma once

#include "kernel/base.h"

#include <setjmp.h>

typedef struct {
    const char *exception; // an internal class name, for throw_new
    char message[1024];
} ClassError;

// Hundreds of checks can each end a parse or a verification, so they leave by longjmp. What they allocate
// belongs to an arena that the function that called setjmp destroys.
typedef struct {
    jmp_buf exit;
    ClassError *error;
} Refusal;

_Noreturn void class_refuse(Refusal *refusal, const char *exception, const char *format, ...) PRINTF_LIKE(3);
// Returns `memory`, or refuses the class with OutOfMemoryError if that is NULL.
static inline void *class_require_memory(Refusal *refusal, void *memory) {
    if (UNLIKELY(!memory))
        class_refuse(refusal, "java/lang/OutOfMemoryError", "Metaspace");
    return memory;
}

#define CLASS_FORMAT_ERROR "java/lang/ClassFormatError"
