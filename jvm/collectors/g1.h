// Garbage-First: what its parts share. docs/g1.md has the whole picture.
//
//     g1.c          the plan: allocation, and the pauses that evacuate
//     g1_cycle.c    the concurrent cycle, which finds the old regions that are worth evacuating
//     g1_model.c    what pauses are expected to take
//     g1_policy.c   all decisions about when and how much
//
// Sizes are counted in regions unless their names say otherwise.
#pragma once

#include "jvm/collectors/g1_model.h"

typedef enum {
    G1_YOUNG_ONLY,
    G1_MARKING,       // from a Concurrent Start pause until its cycle's thread is done
    G1_PREPARE_MIXED, // there are candidates, but Eden was sized without them
    G1_MIXED,
} G1Phase;

typedef struct {
    Space eden, survivors[2], old;
    // Humongous objects start here, and arrays of primitives stay. It is young so that the cards which refer
    // to it stay dirty, and each pause can tell which of its objects are dead.
    Space humongous;
    Space *from, *to;
    G1Phase phase;
    size_t promoted_bytes; // since the last cycle began
} G1Heap;

extern G1Heap g1;

// The cycle. All but the first are for a pause.
void g1_cycle_start(void);
// At the end of the Concurrent Start pause.
void g1_cycle_begin(CollectionCause cause);
// Before a full collection: ends the cycle, and the mixed collections that follow it.
void g1_cycle_abandon(CollectionCause cause);
// Gives up the remaining candidates.
void g1_cycle_end_mixed(void);
// After a collection. Outside a cycle, no old region has mark bits set, so a cycle can begin at once.
void g1_cycle_clear_marks(bool has_marked_all);

typedef struct {
    size_t eden;      // as the pause goal allows
    size_t allocated; // Eden and new humongous objects together, as the free regions allow
    size_t survivors;
    unsigned tenuring_threshold, large_tenuring_threshold;
} G1Limits;

// Until the next pause.
extern G1Limits g1_limits;

size_t g1_policy_region_size(size_t heap_size);
void g1_policy_start(void);
// Adds the next few candidates to the sample.
void g1_policy_choose_candidates(G1Sample *sample);
void g1_policy_learn(const G1Sample *sample, Collection *collection);
// At the end of any pause that frees regions: resizes the heap, and sets the limits.
void g1_policy_plan(const Collection *collection);
bool g1_policy_wants_marking(void);
// Sorts the regions, of which `live_words` is known, and returns how many are worth evacuating.
size_t g1_policy_rank(Region **old, size_t count);
