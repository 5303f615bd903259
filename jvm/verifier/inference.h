// Verification by type inference (JVMS 4.10.2), for class files without stack maps. The JDK's libverify does
// it, and reads the class through the JVM_* functions that this module exports.
#pragma once

#include "jvm/classfile/class.h"

// As verify_class. If type checking has refused the class, `complaint` is its message, and the one to throw.
bool inference_verify_class(JavaThread *thread, Class *class, const char *complaint);
