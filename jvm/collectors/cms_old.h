// The old generation of CMS, whose objects do not move: free lists, and the sweep that refills them.
//
// Objects and fillers cover each of its small-object regions to the end. A filler that is big enough is a
// *gap*, and is in one of its region's lists, which go by size. A region that awaits its sweep has no gaps.
#pragma once

#include "jvm/heap/space.h"
#include "jvm/heap/workers.h"

void cms_old_start(void);
// The bytes in all gaps, and in the regions by which it can still grow.
size_t cms_old_room(void);

// For the program, on any core: one object.
char *cms_old_allocate(Request *request);

// For a young collection: the first at its start, and the others as its Evacuation's hooks.
void cms_old_begin_promotion(void);
char *cms_old_promote(Worker *worker, Request *request);
void cms_old_scan_cards(Worker *worker, Region *region);
void cms_old_return(char *start, char *end);

// In the pause that has finished marking.
void cms_old_forget_gaps(void);
bool cms_old_awaits_sweep(const Region *region);
// For such a region, at any time. Returns the bytes that it has made available.
size_t cms_old_sweep(Region *region);
// In the pause that has compacted the heap.
void cms_old_after_compaction(void);
