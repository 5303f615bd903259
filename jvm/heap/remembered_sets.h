// What lets a collection evacuate a few old regions without tracing the rest.
//
// The plan ranks its *candidates* once, and evacuates them in that order. A candidate's set lists the slots,
// in old regions, that may refer into it. It leaves out those in candidates of earlier rank, which will have
// moved by then. So a listed slot is still a slot when its set is used, and can be read with no search for
// its object. A store since the last pause is on a dirty card, and that pause's scan lists it.
//
// Each thread has its own part of every set. When the sets outgrow their budget, the last candidates are
// given up. Only one team may use them at a time: the stopped cores or the concurrent threads.
#pragma once

#include "jvm/heap/workers.h"

// Flags the candidates REGION_TRACKED. `threads` bounds the numbers given to remembered_sets_add.
void remembered_sets_begin(Region *const *ranked, size_t count, unsigned threads);
void remembered_sets_end(void);

// For a slot of an old region that refers to a tracked one.
void remembered_sets_add(unsigned thread, const Ref *slot, Ref target);

// The candidates that are left, and the one at `index` of them.
size_t remembered_sets_count(void);
Region *remembered_sets_candidate(size_t index);
size_t remembered_sets_size(size_t index);

// A slot as a set holds it: its number within one half of the addresses that references reach.
typedef struct {
    const uint32_t *numbers;
    size_t count;
    Ref *half;
} SlotBatch;

// In a pause: takes the next `count` candidates. Workers then claim their slots, until a batch is empty.
void remembered_sets_take(size_t count);
SlotBatch remembered_sets_claim(void);
// Once those have been evacuated.
void remembered_sets_discard_taken(void);
