// When methods are translated, and translated again. See code.h.
#pragma once

#include "jvm/interpreter/code.h"

enum {
    CALLS_UNTIL_HOT = 200,
    ITERATIONS_UNTIL_HOT = 500,
    // A loop that has run less than this keeps its counter in hot code, as its sites have little to tell.
    ITERATIONS_UNTIL_KNOWN = 16,
    // The last code that a method gets, which counts nothing.
    LAST_GENERATION = 10,
};

// A site in `code` has just been resolved. If that is hot code, a new translation could do better.
void tiers_note_resolution(const Code *code);
