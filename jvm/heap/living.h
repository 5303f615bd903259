// Scanning part of an old region, in which concurrent marking may have found objects dead that are not yet
// swept. Those must not be read.
#pragma once

#include "jvm/heap/layout.h"
#include "jvm/heap/mark_bits.h"

// Visits the references from `start`, where a card starts, to `end`, as layout_visit_between does.
ALWAYS_INLINE void living_visit_between(const Region *region, char *start, char *end, SlotsVisitor *visit,
                                        void *context) {
    size_t first = object_ref(start), last = (uintptr_t)end >> REF_SHIFT;
    size_t limit = region->has_unswept_dead ? MIN(*mark_limit_of(first), last) : 0;
    for (LiveRun run = {.end = first}; run.end < last;) {
        run.start = run.end < limit ? mark_bits_find(run.end, limit, true) : run.end;
        run.end = run.start < limit ? mark_bits_find(run.start, limit, false) : last;
        run.end = run.end == limit ? last : run.end;
        if (run.start < last)
            layout_visit_between(run.start == first ? cards_first_object(region, start) : run.start, start,
                                 (char *)(run.end << REF_SHIFT), visit, context);
    }
}
