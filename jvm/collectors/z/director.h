// When ZGC's cycles start, and what happens to an allocation that comes too soon.
#pragma once

#include "jvm/heap/concurrent.h"
#include "jvm/heap/pause.h"
#include "jvm/heap/space.h"

void z_director_start(void);

// As space_allocate, from ZGC's regions. The program leaves free what a stalled thread needs.
char *z_space_allocate(Space *space, Request *request, bool is_for_relocation);
// Makes a partly filled region the one being filled, if it has more room than that.
void z_space_offer(Space *space, Region *region);

// The Plan's.
bool z_director_collect(CollectionCause cause, Effort effort);
bool z_director_relieve(JavaThread *thread, Shortage *shortage);

bool z_director_is_collecting(void);

// For the leader. The first returns the effort that has been asked of this cycle.
Effort z_director_begin_cycle(void);
// By the program, since the cycle began.
size_t z_director_allocated_bytes(void);
void z_director_end_cycle(CollectionCause cause);
// When a region has become free.
void z_director_note_room(void);

void z_give_way(void);

// The safepoint of the collector's threads.
static inline void z_poll(void) {
    if (UNLIKELY(concurrent_is_awaited()))
        z_give_way();
}
