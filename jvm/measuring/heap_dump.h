// When and where heap dumps are written. For threads in the JVM; all of this blocks, and so can collect.
#pragma once

#include "jvm/runtime/exceptions.h"

// The file must not exist yet.
Status heap_dump(const char *path, uint64_t *size);
// Does what -XX:+HeapDumpOnOutOfMemoryError asks for, the first time that it is called.
void heap_dump_on_out_of_memory(OutOfMemoryKind kind);
