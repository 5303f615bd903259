// The messages that say what was null (JEP 358), word for word as HotSpot has them. Never blocks or collects.
#pragma once

#include "jvm/classfile/class.h"

// For a NullPointerException that the instruction at `bci` threw: modified UTF-8, which the caller frees.
// NULL if that instruction throws none by itself, or if memory has run out.
char *null_message(const Method *method, uint32_t bci);
