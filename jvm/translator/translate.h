// Translates verified bytecode into register code (jvm/interpreter/code.h). A translation loads no class and
// reaches no safepoint, so it may look at objects and hold references to them.
#pragma once

#include "jvm/interpreter/code.h"
#include "jvm/runtime/scratch.h"

typedef enum {
    TRANSLATED = SCRATCH_SUCCEEDED,
    TRANSLATION_OUT_OF_MEMORY = SCRATCH_OUT_OF_MEMORY,
    TRANSLATION_FRAME_TOO_LARGE,
    TRANSLATION_INCONSISTENT_STACK,
} TranslationFailure;

// Gives the method its Translation and its cold code, and sets its entry. Threads may race to do so.
TranslationFailure translate_first(Method *method);
// Adds hot code as the newest. One thread at a time.
TranslationFailure translate_again(Method *method);

// Can collect.
void translate_throw(JavaThread *thread, const Method *method, TranslationFailure failure);
