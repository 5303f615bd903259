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
    bool is_on; // satb_is_on, where compiled code finds it in one instruction
} SatbLog;

enum { SATB_LOG_OFFSET = offsetof(Cpu, guest) + sizeof(Tlab) };

static inline SatbLog *satb_log_of(Cpu *cpu) {
    return (SatbLog *)((char *)cpu + SATB_LOG_OFFSET);
}

// Makes the logs. False when memory has run out.
bool satb_start(void);

// Hands this core's log over, and logs `object`.
void satb_overflow(Ref object);

// Only while satb_is_on, with preemption deferred. `object` may be null.
static inline void satb_log(Ref object) {
    SatbLog *log = satb_log_of(cpu_current());
    if (UNLIKELY(log->room == 0))
        satb_overflow(object);
    else if (object)
        log->entries[--log->room] = object;
}

// The rest is for a stopped world. `take` gets each log that is handed over, on any core, and may overwrite
// it.
void satb_turn_on(void (*take)(Ref *objects, size_t count));
// Hands over every core's log.
void satb_flush(void);
// Does that too, or discards the logs.
void satb_turn_off(bool keeps_entries);
