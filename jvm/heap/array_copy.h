// Copying between arrays. No other thread sees half of an element.
#pragma once

#include "jvm/threads/handles.h"

// System.arraycopy, with its exceptions; heap_start registers it as that method's builtin. The handles may
// hold null. A long copy has safepoints.
void array_copy(JavaThread *thread, Handle source, int32_t source_index, Handle destination,
                int32_t destination_index, int32_t length);
