// What one GC log says, gathered in one pass and bounded memory. Times are nanoseconds, sizes are bytes, and
// a size that the log does not give is NAN.
#pragma once

#include <jansson.h>

#include "tools/report/activity.h"
#include "tools/report/heap_history.h"

// The part of a run that the figures are for.
typedef struct {
    enum { SCOPE_MARKED, SCOPE_ALL, SCOPE_TIMES } kind; // a run with no marks is all taken
    int64_t from, to;                                   // since the log's first line
} Scope;

typedef struct {
    const char *path;
    char *error; // if there is one, the rest is incomplete
    char *collector;
    double heap_limit;
    json_t *notes, *noise;
    uint64_t damaged_line_count;

    bool has_time, has_exit_line;
    bool has_marks, has_window; // the program has marked a window; the scope is less than the whole run
    int64_t first_time;         // by the log's own clock, as are the next two
    int64_t start, end;         // of the scope
    Activity *activity;         // within the scope

    // For the reader only.
    Scope scope;
    bool is_past_window, has_pauses;
    uint64_t line_number, known_line_count;
    int64_t now, latest_pause;
    HeapHistory heap;
} GcLog;

GcLog *gc_log_read(const char *path, Scope scope);
void gc_log_destroy(GcLog *log);

// For the reader's parts.
void gc_log_refuse(GcLog *log, const char *reason);
void gc_log_note_damage(GcLog *log, const char *damage);
