// What a compiler recorded about a method's source. Nothing here blocks or collects.
#pragma once

#include "jvm/classfile/class.h"

enum { LINE_UNKNOWN = -1, LINE_NATIVE = -2 }; // as StackTraceElement takes them

int method_line_number(const Method *method, uint32_t bci);
// NULL if none is recorded.
Symbol *method_local_name(const Method *method, unsigned slot, uint32_t bci);
