// Giving a new class its supertypes (JVMS 5.3.5, steps 3 and 4).
#pragma once

#include "jvm/classfile/arena.h"
#include "jvm/classfile/class.h"

// Loads and checks them, and fills in `super`, `interfaces`, the display and the itable's interfaces. Can run
// Java code, and returns false with an exception pending.
bool supertypes_load(JavaThread *thread, Class *class, Arena *arena);
