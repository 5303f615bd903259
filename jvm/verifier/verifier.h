// Bytecode verification (JVMS 4.10). Whatever reads the code of a class that passed may trust it entirely.
#pragma once

#include "jvm/classfile/class.h"

// Verifies every method of a class whose supertypes are loaded. The linker calls it once, while linking, for
// a class that was not parsed as trusted. It may load classes, so it runs Java code and can collect. Throws
// VerifyError or ClassFormatError, or whatever loading a class throws.
bool verify_class(JavaThread *thread, Class *class);
