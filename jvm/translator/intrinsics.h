// Methods of the JDK that hot code carries out with an instruction of its own, in place of a call.
#pragma once

#include "jvm/linker/well_known.h"
#include "jvm/translator/translator.h"

#define UNSAFE "jdk/internal/misc/Unsafe"

// What an access promises about other accesses. A volatile load is an ordered one.
typedef enum { PLAIN, ORDERED, VOLATILE } Ordering;

// `translate` finds the arguments on the stack. It returns false, having done nothing, to leave the call as
// it is.
typedef struct Intrinsic {
    const char *holder, *name, *descriptor;
    bool (*translate)(Translator *translator, const struct Intrinsic *intrinsic, const Method *method);
    Operation operation;
    Ordering ordering;
} Intrinsic;

// Ends with an empty row.
extern const Intrinsic raw_accesses[];
