#include "tools/report/heap_history.h"

#include <math.h>
#include <string.h>

// Reads the "(30M)" that may follow a size. ZGC has a percentage there.
static bool scan_capacity(const char **cursor, double *capacity) {
    uint64_t percentage;
    return !scan_word(cursor, "(") ||
           ((scan_size(cursor, capacity) || (scan_integer(cursor, &percentage) && scan_word(cursor, "%"))) &&
            scan_word(cursor, ")"));
}

bool scan_change(const char **cursor, Sample *sample) {
    return scan_size(cursor, &sample->before) && scan_capacity(cursor, &sample->capacity) &&
           scan_word(cursor, "->") && scan_size(cursor, &sample->after) &&
           scan_capacity(cursor, &sample->capacity);
}

void heap_history_start(HeapHistory *heap, double region_size) {
    *heap = (HeapHistory){.region_size = region_size, .spaces.old_growth = NAN, .last_after = NAN};
    heap->table = (typeof(heap->table)){NAN, NAN, NAN, NAN, NAN, NAN};
}

static Spaces *spaces_of(HeapHistory *heap, uint64_t collection_id) {
    if (heap->spaces.collection_id != collection_id)
        heap->spaces = (Spaces){.collection_id = collection_id, .old_growth = NAN};
    return &heap->spaces;
}

// A row of ZGC's table has a column for each step of the cycle, such as "-" or "28M (58%)".
static double in_column(const char *at, unsigned wanted) {
    double size = NAN;
    for (unsigned column = 0; column <= wanted; column++) {
        at += strspn(at, " ");
        size = NAN;
        if (!scan_word(&at, "-") && !(scan_size(&at, &size) && (at = strchr(at, ')')) && scan_word(&at, ")")))
            return NAN;
    }
    return size;
}

// The program allocates during a cycle, which the table tells, and since the last, which the sizes do.
static void add_allocation(HeapHistory *heap, uint64_t collection_id, double during) {
    double last = heap->table.used_after_last, start = heap->table.used_at_start;
    double before = !isnan(last) ? start - last : collection_id == 0 ? start : 0;
    heap->table.allocated = add_known(heap->table.allocated, fmax(before, 0) + during);
    heap->table.used_after_last = heap->table.used_at_end;
}

static bool read_table_row(HeapHistory *heap, uint64_t collection_id, const char *at) {
    enum { MARK_START = 0, RELOCATE_END = 3 };
    at += strspn(at, " ");
    if (scan_word(&at, "Used:")) {
        heap->table.used_at_start = in_column(at, MARK_START);
        heap->table.used_at_end = in_column(at, RELOCATE_END);
    } else if (scan_word(&at, "Allocated:")) {
        add_allocation(heap, collection_id, in_column(at, RELOCATE_END));
    } else if (scan_word(&at, "Promoted:")) {
        heap->table.promoted = add_known(heap->table.promoted, in_column(at, RELOCATE_END));
    } else if (scan_word(&at, "Capacity:")) {
        heap->table.capacity = in_column(at, RELOCATE_END);
    } else {
        return false;
    }
    return true;
}

// G1 counts regions. CMS's "Old:" is of a whole cycle, and so of no pause.
void heap_history_read(HeapHistory *heap, uint64_t collection_id, const char *message) {
    const char *at = message;
    uint64_t before, after;
    Sample change;
    if (read_table_row(heap, collection_id, message) || starts_with(message, "Metaspace") ||
        starts_with(message, "Old:"))
        return;
    if (scan_word(&at, "Old regions: ")) {
        if (scan_integer(&at, &before) && scan_word(&at, "->") && scan_integer(&at, &after))
            spaces_of(heap, collection_id)->old_growth = ((double)after - (double)before) * heap->region_size;
        return;
    }
    at = strchrnul(message, ':');
    if (!scan_word(&at, ": ") || !scan_change(&at, &change))
        return;
    Spaces *spaces = spaces_of(heap, collection_id);
    if (spaces->count == COUNT_OF(spaces->before))
        return;
    spaces->before[spaces->count] = change.before;
    spaces->after[spaces->count] = change.after;
    if (++spaces->count == 2)
        spaces->old_growth = change.after - change.before;
}

// A collection's line is rounded down to megabytes, and those of its spaces to kilobytes.
static double finer_size(double rounded, const double spaces[2]) {
    double sum = spaces[0] + spaces[1];
    return sum >= rounded && sum < rounded + MIB ? sum : rounded;
}

// A rotated log starts with a heap in use, since a time that it does not tell.
static void advance(HeapHistory *heap, const LogLine *line, Sample *sample) {
    if (isnan(heap->last_after) && line->collection_id != 0)
        heap->last_time = sample->time;
    sample->allocating_time = sample->time - heap->last_time;
    heap->last_time = sample->time;
    heap->last_after = sample->after;
}

// Each generation is taken by itself, since CMS empties the old one between pauses.
static double growth(const HeapHistory *heap, const LogLine *line, const Sample *sample) {
    const Spaces *spaces = &heap->spaces, *last = &heap->last_spaces;
    if (isnan(heap->last_after))
        return line->collection_id == 0 ? sample->before : 0;
    if (spaces->count < 2 || last->count < 2)
        return fmax(sample->before - heap->last_after, 0);
    return fmax(spaces->before[0] - last->after[0], 0) + fmax(spaces->before[1] - last->after[1], 0);
}

void heap_history_add_pause(HeapHistory *heap, const LogLine *line, Sample *sample) {
    Spaces *spaces = spaces_of(heap, line->collection_id);
    sample->before = finer_size(sample->before, spaces->before);
    sample->after = finer_size(sample->after, spaces->after);
    if (spaces->count == 0 && heap->last_spaces.count == 2 && sample->before == sample->after)
        return; // it frees nothing, and the next young collection gives finer sizes
    sample->allocated = growth(heap, line, sample);
    if (starts_with(line->body, "Pause Young") && !starts_with(line->body, "Pause Young (Mixed)"))
        sample->promoted = spaces->old_growth < 0 ? 0 : spaces->old_growth;
    advance(heap, line, sample);
    heap->last_spaces = *spaces;
    *spaces = (Spaces){.collection_id = line->collection_id, .old_growth = NAN};
}

void heap_history_add_cycle(HeapHistory *heap, const LogLine *line, Sample *sample) {
    sample->capacity = heap->table.capacity;
    sample->allocated = heap->table.allocated;
    sample->promoted = heap->table.promoted;
    heap->table.allocated = heap->table.promoted = NAN;
    advance(heap, line, sample);
}
