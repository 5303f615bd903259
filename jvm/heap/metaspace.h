// When class metadata calls for a collection. The linker's way in is metaspace_make_room.
#pragma once

#include "kernel/base.h"

// The bytes that count against the limits. The boot loader's do not, just as HotSpot leaves out the JDK's
// classes that it maps from its archive; so a limit that suits a program there suits it here.
size_t metaspace_used(void);

// In the stopped world, once classes have been unloaded.
void metaspace_after_collection(void);
