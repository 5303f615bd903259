// Marking: sets the mark bits of every live object, and moves nothing.
#pragma once

#include "jvm/heap/collection.h"

// In a stopped world, on the active workers. Also frees the dead large objects, and leaves `card_objects`
// right for each card that starts inside a live object.
void mark_heap(Collection *collection);
