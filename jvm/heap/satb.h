// The snapshot at the beginning. While it is on, the program logs each reference that it overwrites, or reads
// out of a weak place, so marking finds all that was reachable when it began.
//
// A log belongs to a core, since threads are switched only at safepoints. Nothing here blocks or collects.
#pragma once

#include "jvm/heap/allocate.h"

// Changes only in a stopped world.
extern bool satb_is_on;

// Filled downward, from `entries[room - 1]` to `entries[0]`.
typedef struct {
    size_t room;
    Ref *entries;
} SatbLog;

enum { SATB_LOG_OFFSET = offsetof(Cpu, guest) + sizeof(Tlab) };

static inline SatbLog *satb_log_of(Cpu *cpu) {
    return (SatbLog *)((char *)cpu + SATB_LOG_OFFSET);
}

// Hands this core's log over to marking, and logs `object`.
void satb_overflow(Ref object);

// Only while satb_is_on, with preemption deferred. `object` may be null.
static inline void satb_log(Ref object) {
    SatbLog *log = satb_log_of(cpu_current());
    if (UNLIKELY(log->room == 0))
        satb_overflow(object);
    else if (object)
        log->entries[--log->room] = object;
}

// These are marking's, for a stopped world. The second hands over every core's log, or discards it.
void satb_turn_on(void);
void satb_turn_off(bool keeps_entries);
