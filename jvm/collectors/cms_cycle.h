// One cycle of CMS over the old generation:
//
//     Pause Initial Mark             what the roots and the young generation refer to
//     Concurrent Mark                all that can be reached from there
//     Concurrent Preclean            what the program has changed meanwhile; see cms_changes.h
//     Concurrent Abortable Preclean  the same, until a young collection has emptied Eden
//     Pause Remark                   the roots, young objects and the last changes; references and classes
//     Concurrent Sweep               dead objects become gaps; see cms_old.h
//     Concurrent Reset               the mark bits are cleared for the next cycle
#pragma once

#include "jvm/heap/collection.h"

typedef struct {
    uint64_t count;    // of the cycles that have swept
    uint64_t duration; // of the last of them, to the end of its sweep
} CmsHistory;

extern CmsHistory cms_history;

// A cycle takes young objects as alive, and with them their classes and referents. So one that is to find all
// garbage begins with a young collection, of the same cause, that promotes every survivor.
static inline bool cms_cycle_is_thorough(CollectionCause cause) {
    return cause == CAUSE_SYSTEM_GC || cause == CAUSE_METADATA_THRESHOLD;
}

void cms_cycle_start(void);
// In a young collection, at its end.
void cms_cycle_note_young_collection(void);
// In a pause that is about to collect the whole heap.
void cms_cycle_abort(void);
