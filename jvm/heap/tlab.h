// The slow side of the cores' allocation buffers. Nothing here blocks or collects.
#pragma once

#include "jvm/heap/allocate.h"

void tlab_start(void);
// Zeroed memory for a small object, from this core's buffer, from a new one or from the plan itself. NULL if
// it is time to collect.
char *tlab_allocate(JavaThread *thread, size_t size);
// The same, outside any buffer. Memory for a large object is not zeroed.
char *tlab_allocate_outside(JavaThread *thread, size_t size, bool is_tenured);
// Compiled code dirties no card as it fills in a new instance, since one from the buffer is young. For one
// that may not be, this dirties them later: once it has been filled in, and before any pause looks.
void tlab_defer_cards(Ref instance);
// In a stopped world.
void tlab_retire_all(void);
