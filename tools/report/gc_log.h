// What one GC log says, gathered in one pass and bounded memory. Times are nanoseconds, sizes are bytes, and
// a size that the log does not give is NAN.
#pragma once

#include <jansson.h>

#include "tools/report/histogram.h"
#include "tools/report/tally.h"
#include "tools/report/timeline.h"
#include "tools/report/utilisation.h"

// The lines about each space, which come before their collection's own line.
typedef struct {
    uint64_t collection_id;
    unsigned count;
    double before, after, old_growth;
} Spaces;

typedef struct {
    const char *path;
    char *error; // if there is one, the rest is incomplete
    char *collector;
    json_t *notes, *noise;
    uint64_t damaged_line_count;

    bool has_time, has_exit_line;
    int64_t start, end;       // of the whole log, by its own clock
    int64_t last_pause_end;   // later than the log says, if rounded times made pauses overlap
    int64_t last_change_time; // of the last line with heap sizes

    Tally pauses, reaching_safepoint;
    Tallies causes, phases;
    Histogram *histogram;
    Utilisation *utilisation;
    Timeline timeline;
    double allocated, promoted, peak_before, peak_after, peak_capacity;

    // For the reader only.
    uint64_t line_number, known_line_count;
    double region_size, last_after;
    Spaces spaces;
} GcLog;

GcLog *gc_log_read(const char *path);
void gc_log_destroy(GcLog *log);
