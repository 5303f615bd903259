// Copying collection: the live objects of the condemned spaces move out, and the regions they leave are
// freed. A large object changes its space without moving.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/heap/space.h"

// For an old generation that fills the gaps between its objects. Workers call these at the same time.
typedef struct {
    // As space_allocate and space_return.
    char *(*take)(Worker *worker, Request *request);
    void (*give_back)(Worker *worker, char *start, char *end);
    // Sees to it that copying_scan_cards runs once for the region, and before `take` yields any of it.
    void (*scan_cards)(Worker *worker, Region *region);
} Promotion;

typedef struct {
    Space *condemned[3]; // all but the first may be NULL
    // Takes objects younger than `tenuring_threshold`, in at most `survivor_limit` regions. NULL for a
    // collection of the whole heap; otherwise the cards and the young roots stand in for the rest of it.
    Space *survivors;
    size_t survivor_limit;
    unsigned tenuring_threshold;
    Space *rest; // takes all other objects

    // The rest may be left zero.
    const char *phase_name;
    const Promotion *promotion; // into `rest`
    size_t candidate_count;     // this many old regions are condemned too; see remembered_sets.h
    // Takes, in place of `survivors` and without limit, the large arrays of primitives that are younger than
    // `large_tenuring_threshold`.
    Space *large_survivors;
    unsigned large_tenuring_threshold;
    bool keeps_stranded; // a region whose objects find no room joins `rest`, or `survivors` if it is sparse
} Evacuation;

// What the time of an evacuation went into.
typedef struct {
    size_t copied_bytes;
    size_t scanned_bytes; // on dirty cards
} EvacuationWork;

// In a stopped world, on the active workers. If the heap has no room for some objects, they stay where they
// are, with all references to them correct, and `collection->has_failed` or `ran_out_of_room` is set.
EvacuationWork evacuate(const Evacuation *plan, Collection *collection);
