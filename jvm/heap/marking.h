// Marking while the program runs, over the same trace loop and mark bits as mark.h.
//
// It marks only the objects that lie below their region's *limit*. All others, young ones included, count as
// alive and are never on its stacks, so a young collection may come at any poll. Releasing a region drops its
// limit. What keeps the program from hiding an object is the plan's choice: the barrier that logs overwritten
// references (satb.h), or scanning dirty cards and the roots again.
//
//     marking_clear     concurrent
//     marking_begin     in a pause, once the plan has set the limits
//     marking_trace     concurrent, as often as the plan likes
//     marking_finish    in a pause
//     marking_forget    when the plan is done with the marks, or a full collection cuts the cycle short
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/heap/mark_bits.h"

typedef struct {
    // The program logs the references that it overwrites. Otherwise marking_finish visits the roots again.
    bool is_snapshot;
    bool clears_soft_references;
} MarkingRules;

// From marking_begin until marking_finish or marking_forget.
extern bool marking_is_active;

// After concurrent_start.
void marking_start(void);

// For the leader: clears the bits of the whole heap. False if the cycle is aborted.
bool marking_clear(void);
// `limit` lies within the region or at its end. Each region of a large object needs one. It may be raised
// during marking only over objects that are marked or yet to be made.
void marking_set_limit(const Region *region, const char *limit);
// Marks from the roots. With `is_snapshot`, the young regions are roots too, and are scanned later.
void marking_begin(MarkingRules chosen);
// Scans those young regions: for the leader, and what is left of them at the start of each young collection.
bool marking_scan_root_regions(void);
void marking_finish_root_regions(void);
// For the leader: traces on all concurrent threads until no task is left. False if the cycle is aborted.
bool marking_trace(void);
// In a pause: takes in the program's logs, and traces on this core. False if tasks are left after `duration`
// nanoseconds; another marking_trace then keeps the pause of marking_finish short.
bool marking_drain_within(uint64_t duration);
// Traces what is left, on the active workers, each of which first calls `rescan` unless that is NULL. Then it
// processes references and weak roots, unloads classes, verifies if asked to, and sets `has_unswept_dead` in
// every region with a limit. The plan must sweep such a region, and clear that, before marking_forget.
void marking_finish(Collection *collection, void (*rescan)(Worker *worker));
// Drops all limits and tasks. In a pause, unless marking has finished.
void marking_forget(void);

// For finding more to trace, with the worker that `rescan` was given or with one of these.
// The worker of concurrent thread or stopped core `index`. What it is given waits for the next marking_trace.
Worker *marking_worker(unsigned index);
void marking_visit_slots(void *worker, Ref *first, size_t count); // a SlotsVisitor
// All objects of a young region, as roots.
void marking_visit_region(Worker *worker, const Region *region);
// The same for small objects that lie side by side, and do not move meanwhile.
void marking_visit_objects(Worker *worker, char *start, char *end);
// From any core: marks the objects that are below their limits, and has them traced. Overwrites `objects`.
void marking_add(Ref *objects, size_t count);

// Whether marking has reached the object, or takes it as alive.
static inline bool marking_is_alive(Ref object) {
    return object >= *mark_limit_of(object) || mark_bits_test(object);
}
