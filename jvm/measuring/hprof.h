// The heap, its classes and its threads in the HPROF format, version 1.0.2. An object's identifier is its
// Ref.
//
// The objects go to the file as they are visited. Only what describes classes and threads is built in memory.
#pragma once

#include "kernel/files/bulk.h"

// Stops the world while it writes. A failure is left in `file`.
void hprof_write(BulkFile *file);
