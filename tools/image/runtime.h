// The stick's JDK: jdeps tells which modules the program needs, and jlink puts those together.
#pragma once

#include "jvm/options/options.h"
#include "tools/image/contents.h"

// Call once the program's files are in `contents`. Ends the command if `java` would not find the program.
// Returns which classes each of the program's refers to, in jdeps's words; NULL if all modules are taken.
char *runtime_add(Contents *contents, const Options *parsed, bool takes_all_modules);
