// The heap verifier: -XX:+VerifyBeforeGC and -XX:+VerifyAfterGC.
#pragma once

#include "kernel/base.h"

// In a stopped world, with the buffers retired. Panics at the first broken invariant.
void verify_heap(const char *when, uint64_t collection_id);
