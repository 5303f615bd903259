#include "kernel/events.h"

#include <errno.h>
#include <stdlib.h>

#include "kernel/clock.h"
#include "kernel/core.h"

bool events_are_recorded;
static size_t buffer_capacity;

static struct {
    _Alignas(64) Event *events;
    atomic_size_t count; // with those dropped; atomic against this core's own interrupts
} buffers[CPU_LIMIT];

Status events_allocate(size_t capacity) {
    buffer_capacity = capacity;
    for (unsigned i = 0; i < cpu_count(); i++) {
        buffers[i].events = calloc(capacity, sizeof(Event));
        if (!buffers[i].events)
            return ENOMEM;
    }
    return STATUS_OK;
}

void events_begin(void) {
    for (unsigned i = 0; i < cpu_count(); i++)
        buffers[i].count = 0;
    events_are_recorded = true;
}

void events_end(void) {
    cpu_stop_world();
    events_record(EVENT_THREAD, thread_current()->name, core_current()->running_since, clock_monotonic());
    events_are_recorded = false;
    cpu_resume_world();
}

EventList events_of_cpu(unsigned index) {
    size_t count = buffers[index].count, kept = MIN(count, buffer_capacity);
    return (EventList){buffers[index].events, kept, count - kept};
}

uint64_t events_time(void) {
    return events_are_recorded ? clock_monotonic() : 0;
}

void events_append(Event event) {
    unsigned index = cpu_current()->index;
    size_t position = buffers[index].count++;
    if (position < buffer_capacity)
        buffers[index].events[position] = event;
}
