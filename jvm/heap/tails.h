// A large object leaves the rest of its last region unused, which can be half of all that it takes. When the
// heap is short of room, the pages of those *tails* are given back, and the heap gains as many regions at its
// end as they make up. So its pages stay within -Xmx, while its addresses may be twice that.
#pragma once

#include "jvm/heap/collection.h"

// After a full collection, before the plan sizes its spaces: trims tails if that is worth splitting their
// large pages, and brings `regions.count` as near to regions_allowed as the regions in use let it.
void tails_balance(const Collection *collection);
