// -Xlog:class+load and class+unload, which -verbose:class turns on.
#pragma once

#include "jvm/classfile/class.h"

// `source` may be NULL.
void class_log_load(const Class *class, const char *source);
// In the stopped world.
void class_log_unload(const Class *class);
