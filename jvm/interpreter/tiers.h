// When methods are translated, and translated again. See code.h.
#pragma once

#include "jvm/interpreter/code.h"

enum {
    ITERATIONS_UNTIL_HOT = 500,
    // A loop that has run less than this keeps its counter in hot code, as its sites have little to tell.
    ITERATIONS_UNTIL_KNOWN = 16,
    // The last code that a method gets, which counts nothing.
    LAST_GENERATION = 10,
};

// How often cold code is called before it is translated again.
int32_t tiers_calls_until_hot(void);
// How often it has been called, up to that.
int32_t tiers_cold_calls(const Translation *translation);
// A site in `code` has just been resolved. If that is hot code, a new translation could do better.
void tiers_note_resolution(const Code *code, const Site *site);
// The code has met too much that it did not expect.
void tiers_replace_compiled(const struct CompiledCode *code);
// Sends the method's calls to its cold code again.
void tiers_start_over(Method *method);
