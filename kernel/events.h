// What each core did and when, kept in a buffer of its own. A full buffer drops events, and counts them.
//
// Recording takes no lock and formats nothing, so it suits interrupt handlers and a stopped world.
#pragma once

#include "kernel/base.h"

typedef enum {
    EVENT_THREAD,
    EVENT_INTERRUPT,
    EVENT_STOPPED_WORK,
    EVENT_COLLECTION, // named as the log has it after "Pause "
    EVENT_PAUSE,      // another part of one
    EVENT_CONCURRENT, // a phase of a collector that runs beside the program
    EVENT_STALL,      // a thread waits for such a collector
} EventKind;

typedef struct {
    const char *name; // must last until the exit
    uint64_t start, end;
    EventKind kind;
} Event;

typedef struct {
    const Event *events;
    size_t count, dropped;
} EventList;

extern bool events_are_recorded;

// Once. Gives each core room for `capacity` events.
Status events_allocate(size_t capacity);
// Forgets what was recorded, and records from now on.
void events_begin(void);
// Stops the world, so that the threads which are running get their events too.
void events_end(void);
// After events_end.
EventList events_of_cpu(unsigned index);

// The start of a span or the time of an instant; it costs nothing while events are not recorded.
uint64_t events_time(void);
void events_append(Event event);

static inline void events_record(EventKind kind, const char *name, uint64_t start, uint64_t end) {
    if (UNLIKELY(events_are_recorded))
        events_append((Event){name, start, end, kind});
}

// Counts something that has disturbed this core, and records it.
static inline void events_count(uint64_t *counter, const char *name) {
    ++*counter;
    if (UNLIKELY(events_are_recorded)) {
        uint64_t now = events_time();
        events_append((Event){name, now, now, EVENT_INTERRUPT});
    }
}
