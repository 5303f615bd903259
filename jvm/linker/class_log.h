// -Xlog:class+load and class+unload, which -verbose:class turns on.
#pragma once

#include "jvm/classfile/class.h"

// `source` is NULL for the run-time image. Once the class is kept alive, since this may block.
void class_log_load(const Class *class, const char *source);

// A stopped world cannot write, so the first only takes note, and the second follows the collection.
void class_log_note_unload(const Class *class);
void class_log_write_unloads(void);
