// The last minute of the heap, for the live view. Nothing is recorded on a machine without a screen, and
// nothing here blocks.
#pragma once

#include "jvm/heap/collection.h"
#include "kernel/clock.h"

// For the collectors. In the stopped world, once `resumed` is set.
void history_record_pause(const Pause *pause);
// Ends the concurrent phase that is under way, and begins another unless `name` is NULL. The name must last.
void history_record_phase(const char *name);

#define MOMENT_LENGTH (250 * MILLISECOND)
enum { MOMENT_COUNT = 240, EPISODE_COUNT = 32 };

typedef enum { EPISODE_YOUNG, EPISODE_FULL, EPISODE_CYCLE_STEP, EPISODE_CONCURRENT } EpisodeKind;

// A collection, or a concurrent phase.
typedef struct {
    EpisodeKind kind;
    const char *name;
    uint64_t start, duration;
    size_t used_before, used_after; // not for a concurrent phase
} Episode;

typedef struct {
    uint64_t number;                         // the time, in units of MOMENT_LENGTH
    size_t least_used, most_used, last_used; // zero if nobody looked
    uint64_t longest_pause;
    EpisodeKind longest_kind;
    bool was_concurrent;
} Moment;

typedef struct {
    Moment moments[MOMENT_COUNT];    // a ring, by number
    Episode episodes[EPISODE_COUNT]; // a ring, by count
    uint64_t episode_count;
    uint64_t pause_count, paused_time, longest_pause; // since the start
    const char *phase;                                // the one under way, or NULL
    uint64_t phase_start;
} History;

void history_start(void);
// Records the heap's occupancy, and copies everything out.
void history_sample(uint64_t now, size_t used, History *copy);
// Zeroed if nothing is known of it.
Moment history_moment(const History *history, uint64_t number);
