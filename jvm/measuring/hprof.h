// The heap, its classes and its threads in the HPROF format, version 1.0.2. An object's identifier is its
// Ref.
//
// Nothing may block in a stopped world, so a snapshot is built in memory and written afterwards.
#pragma once

#include "kernel/base.h"

// Stops the world, and then blocks. Adds the bytes written to `*size`.
Status hprof_write(int descriptor, uint64_t *size);
