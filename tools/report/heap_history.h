// Works out what was allocated and promoted, from the sizes that a log gives at each collection.
#pragma once

#include "tools/report/log_line.h"
#include "tools/report/timeline.h"

// The lines about each space, which come before their collection's own line.
typedef struct {
    uint64_t collection_id;
    unsigned count;
    double before[2], after[2]; // the young generation, and then the old one
    double old_growth;
} Spaces;

typedef struct {
    double region_size;
    Spaces spaces, last_spaces;
    double last_after;
    int64_t last_time; // of `last_after`
    struct {
        double used_at_start,
            used_at_end; // by the latest collection; of the young generation if there are two
        double used_after_last;
        double allocated, promoted, capacity; // since the last cycle's line
    } table;                                  // ZGC's
} HeapHistory;

void heap_history_start(HeapHistory *heap, double region_size);
// Takes what it can from a line that has no duration.
void heap_history_read(HeapHistory *heap, uint64_t collection_id, const char *message);
// These complete a sample that has the sizes from the line of a pause, or of a cycle of ZGC.
void heap_history_add_pause(HeapHistory *heap, const LogLine *line, Sample *sample);
void heap_history_add_cycle(HeapHistory *heap, const LogLine *line, Sample *sample);

// Such as "14M->11M(30M)" or "9705K(9792K)->1079K(9792K)".
bool scan_change(const char **cursor, Sample *sample);
