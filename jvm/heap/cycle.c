#include "jvm/heap/cycle.h"

#include "jvm/heap/concurrent.h"
#include "jvm/heap/gc_log.h"
#include "jvm/heap/measure.h"
#include "jvm/heap/metaspace.h"
#include "jvm/heap/pause.h"
#include "jvm/linker/well_known.h"
#include "jvm/runtime/strings.h"
#include "jvm/view/history.h"
#include "kernel/clock.h"
#include "kernel/events.h"

#include <string.h>

enum { LONGEST_THREAD_NAME = 100 };

void cycle_begin(Cycle *cycle, CollectionCause cause) {
    *cycle = (Cycle){.id = pause_next_id(),
                     .start = clock_monotonic(),
                     .cause = cause,
                     .metaspace_before = metaspace_used()};
    measure_pools(cycle->before);
    gc_log_cycle_start(cycle);
}

void cycle_begin_phase(Cycle *cycle, const char *name) {
    cycle->phase = (Phase){name, clock_monotonic(), 0};
    history_record_phase(name);
    gc_log_cycle_phase(cycle, &cycle->phase);
}

void cycle_end_phase(Cycle *cycle) {
    cycle->phase.end = clock_monotonic();
    history_record_phase(NULL);
    events_record(EVENT_CONCURRENT, cycle->phase.name, cycle->phase.start, cycle->phase.end);
    gc_log_cycle_phase(cycle, &cycle->phase);
}

// Logging may block, and so let a full collection in.
bool cycle_run_phase(Cycle *cycle, const char *name, bool (*work)(void)) {
    cycle_begin_phase(cycle, name);
    bool is_done = !concurrent_is_aborted() && work();
    cycle_end_phase(cycle);
    return is_done && concurrent_poll();
}

void cycle_end(Cycle *cycle, bool is_aborted) {
    Collection whole = {.cause = cycle->cause,
                        .id = cycle->id,
                        .start = cycle->start,
                        .end = clock_monotonic(),
                        .metaspace_before = cycle->metaspace_before,
                        .metaspace_after = metaspace_used()};
    memcpy(whole.before, cycle->before, sizeof whole.before);
    measure_pools(whole.after);
    if (!is_aborted)
        measure_record_cycle(&whole);
    gc_log_cycle_end(&whole, cycle->allocated_bytes, is_aborted);
}

void cycle_report_stall(JavaThread *thread, const char *name, uint64_t start) {
    Phase stall = {name, start, clock_monotonic()};
    events_record(EVENT_STALL, name, stall.start, stall.end);
    char text[3 * LONGEST_THREAD_NAME + 1] = "";
    Ref string = thread->object ? GET_REF(thread->object, Thread, name) : 0;
    if (string) {
        StringView view = string_view(string);
        string_view_to_modified_utf8(string_view_part(view, 0, MIN(view.length, LONGEST_THREAD_NAME)), text);
    }
    gc_log_stall(&stall, text);
}
