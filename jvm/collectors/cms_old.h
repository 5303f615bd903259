// The old generation of CMS, whose objects do not move: free lists, and the sweep that refills them.
//
// Objects and fillers cover each of its small-object regions to the end. A filler that is big enough is a
// *gap*, and is in one of its region's lists, which go by size. A region that awaits its sweep has no gaps.
#pragma once

#include "jvm/heap/space.h"
#include "jvm/heap/workers.h"

void cms_old_start(void);
// The bytes in all gaps.
size_t cms_old_free_bytes(void);

// For the program, on any core: one small object. It takes a free region only below `region_limit`.
char *cms_old_allocate(Request *request, size_t region_limit);

// For a young collection: the first at its start, and the others as its Evacuation's hooks.
void cms_old_begin_promotion(void);
char *cms_old_promote(Worker *worker, Request *request);
void cms_old_scan_cards(Worker *worker, Region *region);
void cms_old_return(char *start, char *end);

// In the pause that has finished marking.
void cms_old_forget_gaps(void);
// For a region with `has_unswept_dead`, at any time. Returns the bytes that it has made available.
size_t cms_old_sweep(Region *region);
// In the pause that has compacted the heap.
void cms_old_after_compaction(void);
