// The trace of an evacuation: it copies each object that it reaches in a condemned region.
#pragma once

#include "jvm/heap/evacuate.h"
#include "jvm/heap/trace.h"

// The tracer scans the cards of the regions that workers_select_regions has chosen.
Tracer copying_begin(const Evacuation *evacuation);
// Adds up what the workers have done. False if some objects were stranded for lack of room.
bool copying_end(Collection *collection, EvacuationWork *work);

// For a Promotion. Without `may_copy`, as within `take`, it only leaves tasks.
void copying_scan_cards(Worker *worker, const Region *region, bool may_copy);
