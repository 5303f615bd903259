// Who counts as a caller.
#pragma once

#include "jvm/classfile/class.h"

// Whether it only carries out another method's call, as reflection and method handles do. Never collects.
bool caller_is_go_between(const Method *method);
