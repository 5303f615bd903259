// What G1 has learnt from its pauses, and so expects of the next.
//
// A pause takes a fixed time, and a time for each byte of *work*. Work is the bytes copied, with dirty cards
// and listed slots counted in proportion. Each forecast is near the worst of the recent past, since the aim
// is that few pauses overrun. Times are in nanoseconds.
#pragma once

#include "jvm/heap/evacuate.h"

// What an evacuating pause collected, and what that took.
typedef struct {
    size_t eden, candidates;                              // regions
    size_t survivor_bytes, candidate_bytes, listed_slots; // before it
    bool is_eden_full;
    // The bytes copied out of the newer and the older half of Eden, and out of the survivors. Sampled.
    size_t from_newer, from_older, from_survivors;
    size_t dirty_cards, dirty_again; // of a sample, and how many of those the last pause found dirty too
    size_t old_growth_bytes;
    EvacuationWork work;
    uint64_t tracing_time;
} G1Sample;

void g1_model_learn(const G1Sample *sample, const Collection *collection);
void g1_model_learn_cycle(uint64_t duration);

double g1_model_fixed_time(void);
// For the cards that every pause finds dirty, which fewer pauses would scan less often.
double g1_model_rescanning_time(void);
double g1_model_time(size_t copied_bytes, size_t listed_slots);
double g1_model_eden_region_time(void);
double g1_model_usual_eden_region_time(void);
// The share of Eden that will be copied.
double g1_model_eden_survival(void);
double g1_model_usual_eden_survival(void);
// The share of the last pause's survivors that survived again.
double g1_model_survivor_survival(void);
// What as much Eden again would add to the last pause, as a share of it: 1 if nothing dies by waiting, and
// 0 if all does.
double g1_model_marginal_survival(void);
// The pauses' share of time.
double g1_model_overhead(void);

size_t g1_model_old_growth_in_pause(void); // bytes
// Whether enough cycles have been seen to foresee the bytes promoted during one.
bool g1_model_knows_cycles(void);
size_t g1_model_old_growth_in_cycle(void);
