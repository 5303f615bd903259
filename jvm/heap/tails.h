// A large object leaves the rest of its last region unused, which can be half of all that it takes. Objects
// of a little over a third of a region leave nearly a third. When the heap is short of room, the pages of
// those *tails* are given back, and the heap gains as many regions at its end as they make up. So its pages
// stay within -Xmx, while its addresses may be twice that.
#pragma once

#include "jvm/heap/collection.h"

// After a full collection, before the plan sizes its spaces: trims tails if that is worth splitting their
// large pages, and brings `regions.count` as near to regions_allowed as the regions in use let it.
void tails_balance(const Collection *collection);

// The parts of that, for a plan with a layout of its own. The region is in use, and no core allocates from
// it.
size_t tail_bytes(const Region *region); // zero unless there is a tail to trim
void tail_trim(Region *region);
// `bytes` is the sum of the tails.
bool tails_are_worth_trimming(size_t bytes, size_t free_regions, bool is_last_resort);
