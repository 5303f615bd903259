// Reading field and method descriptors (JVMS 4.3) that have passed the format check.
#pragma once

#include "jvm/classfile/types.h"

// The type that starts with this character.
BasicType descriptor_type(char first);
// What follows the field type at `text`.
const char *descriptor_skip(const char *text);
// What follows the parameters.
const char *descriptor_result(const char *method_descriptor);
BasicType descriptor_return_type(const char *method_descriptor);
// Without a receiver; long and double count twice.
unsigned descriptor_argument_slots(const char *method_descriptor);

#define FOR_EACH_PARAMETER(parameter, method_descriptor)                     \
    for (const char *parameter = (method_descriptor) + 1; *parameter != ')'; \
         parameter = descriptor_skip(parameter))
