// The class space: Class records, at addresses that fit in an object's header. Nothing here blocks.
#pragma once

#include "jvm/classfile/class.h"

// Before the heap reserves its addresses, which could leave none that are low enough.
void class_space_reserve(void);

// Zeroed. NULL when memory or the space has run out.
Class *class_space_allocate(void);
void class_space_free(Class *class);
