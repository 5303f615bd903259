#include "tools/report/gc_log.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/log_line.h"
#include "tools/report/values.h"

enum { NAMED_DAMAGE_LIMIT = 5, NOISE_ROW_LIMIT = 512, NOISE_COUNT_LIMIT = 32 };

static void refuse(GcLog *log, const char *reason) {
    log->error = text_format("%s:%" PRIu64 ": %s", log->path, log->line_number, reason);
}

static void note_damage(GcLog *log, const char *damage) {
    if (++log->damaged_line_count <= NAMED_DAMAGE_LIMIT)
        notes_add(log->notes, "%s:%" PRIu64 ": this line is %s, and was left out", log->path,
                  log->line_number, damage);
}

// Reads the "(30M)" that may follow a size. ZGC has a percentage there.
static bool scan_capacity(const char **cursor, double *capacity) {
    uint64_t percentage;
    return !scan_word(cursor, "(") ||
           ((scan_size(cursor, capacity) || (scan_integer(cursor, &percentage) && scan_word(cursor, "%"))) &&
            scan_word(cursor, ")"));
}

// Such as "14M->11M(30M)" or "9705K(9792K)->1079K(9792K)".
static bool scan_change(const char **cursor, Sample *sample) {
    return scan_size(cursor, &sample->before) && scan_capacity(cursor, &sample->capacity) &&
           scan_word(cursor, "->") && scan_size(cursor, &sample->after) &&
           scan_capacity(cursor, &sample->capacity);
}

static const char *last_word(const char *start, const char *end) {
    const char *blank = memrchr(start, ' ', end - start);
    return blank ? blank + 1 : start;
}

// These two take the last word off a message, if it is of their kind, by moving `*end`.
static bool take_duration(const char *start, const char **end, int64_t *duration) {
    const char *word = last_word(start, *end), *at = word;
    if (word == start || !scan_decimal(&at, MILLISECOND, duration) || !scan_word(&at, "ms") || at != *end)
        return false;
    *end = word - 1;
    return true;
}

static bool take_change(const char *start, const char **end, Sample *sample) {
    const char *word = last_word(start, *end), *at = word;
    Sample changed = *sample;
    if (word == start || !scan_change(&at, &changed) || at != *end)
        return false;
    *sample = changed;
    *end = word - 1;
    return true;
}

static bool starts_with(const char *text, const char *word) {
    return scan_word(&text, word);
}

// The young generation's line comes first, and then the old one's. G1 counts regions instead.
static void read_space(GcLog *log, const char *message) {
    Spaces *spaces = &log->spaces;
    const char *at = message;
    uint64_t before, after;
    Sample change;
    if (scan_word(&at, "Old regions: ")) {
        if (scan_integer(&at, &before) && scan_word(&at, "->") && scan_integer(&at, &after))
            spaces->old_growth = ((double)after - (double)before) * log->region_size;
        return;
    }
    at = strchrnul(message, ':');
    if (starts_with(message, "Metaspace") || !scan_word(&at, ": ") || !scan_change(&at, &change))
        return;
    spaces->before += change.before;
    spaces->after += change.after;
    if (++spaces->count == 2)
        spaces->old_growth = change.after - change.before;
}

// A collection's line is rounded down to megabytes, and those of its spaces to kilobytes.
static double finer_size(double rounded, double sum_of_spaces) {
    return sum_of_spaces >= rounded && sum_of_spaces < rounded + MIB ? sum_of_spaces : rounded;
}

static void record_change(GcLog *log, const LogLine *line, Sample *sample) {
    sample->before = finer_size(sample->before, log->spaces.before);
    sample->after = finer_size(sample->after, log->spaces.after);
    log->peak_before = fmax(log->peak_before, sample->before);
    log->peak_after = fmax(log->peak_after, sample->after);
    log->peak_capacity = fmax(log->peak_capacity, sample->capacity);
    if (isnan(sample->pause)) // the program allocated meanwhile, so the sizes do not tell how much
        return;
    if (isnan(log->last_after)) // a rotated log starts with a heap in use
        log->last_after = line->collection_id == 0 ? 0 : sample->before;
    sample->allocated = fmax(sample->before - log->last_after, 0);
    if (starts_with(line->body, "Pause Young") && !starts_with(line->body, "Pause Young (Mixed)"))
        sample->promoted = log->spaces.old_growth < 0 ? 0 : log->spaces.old_growth;
    log->allocated = add_known(log->allocated, sample->allocated);
    log->promoted = add_known(log->promoted, sample->promoted);
    log->last_after = sample->after;
    log->last_change_time = sample->time;
}

// A pause's line is written at its end.
static void record_pause(GcLog *log, int64_t duration) {
    int64_t start = log->end - duration;
    if (log->pauses.count == 0)
        log->start = MIN(log->start, start);
    else
        start = MAX(start, log->last_pause_end);
    log->last_pause_end = start + duration;
    tally_add(&log->pauses, duration);
    histogram_add(log->histogram, duration);
    utilisation_add_pause(log->utilisation, start, start + duration);
}

// The line that announces a pause ends with its name or its cause. One with sizes has lost its duration.
static void check_untimed_pause(GcLog *log, const LogLine *line) {
    const char *at = strrchr(line->body, ')');
    if (strstr(line->body, "->") || (at && strpbrk(at, "0123456789")) ||
        (!at && strpbrk(line->body, "(0123456789")))
        note_damage(log, "damaged");
}

static void record_phase(GcLog *log, const char *name, const char *end, int64_t duration) {
    size_t indentation = strspn(name, " ");
    name += indentation;
    while (end > name && (end[-1] == ':' || end[-1] == ' '))
        end--;
    // Deeper levels, and ZGC's lines for each of its threads, are too fine to compare.
    if (indentation <= 2 && end > name && !memmem(name, end - name, " (Z", 3))
        tallies_add(&log->phases, name, end - name, duration);
}

// Sizes that did not parse, the start of another line, or centuries that would overflow the sums.
static bool is_garbled_pause(const GcLog *log, const char *name, const char *end, int64_t duration) {
    return (memchr(name, '>', end - name) && memmem(name, end - name, "M->", 3)) || strstr(name, " GC(") ||
           duration > INT64_MAX / 4 - log->pauses.total;
}

static void read_collection(GcLog *log, const LogLine *line) {
    if (line->collection_id != log->spaces.collection_id)
        log->spaces = (Spaces){.collection_id = line->collection_id, .old_growth = NAN};
    Sample sample = {log->end, NAN, NAN, NAN, NAN, NAN, NAN};
    const char *name = line->body, *end = line->end;
    int64_t duration = 0;
    bool is_pause = starts_with(name, "Pause "), is_timed = take_duration(name, &end, &duration);
    if (!is_timed && !starts_with(name, "Garbage Collection")) {
        if (is_pause)
            check_untimed_pause(log, line);
        else
            read_space(log, name);
        return;
    }
    bool has_change = take_change(name, &end, &sample);
    if (is_pause && is_garbled_pause(log, name, end, duration)) {
        note_damage(log, "damaged");
        return;
    }
    if (is_pause) {
        sample.pause = duration;
        record_pause(log, duration);
        tallies_add(&log->causes, name, end - name, duration);
    } else if (is_timed) {
        record_phase(log, name, end, duration);
    }
    if (has_change)
        record_change(log, line, &sample);
    if (is_pause || has_change)
        timeline_add(&log->timeline, &sample);
}

static void read_safepoint(GcLog *log, const char *at) {
    static const char label[] = "Reaching safepoint: ";
    int64_t duration;
    at = strstr(at, label);
    if (at && scan_word(&at, label) && scan_decimal(&at, 1, &duration) && scan_word(&at, " ns"))
        tally_add(&log->reaching_safepoint, duration);
    else
        note_damage(log, "damaged");
}

// Such as "CPU 0: timer=12 device=3 smi=unavailable".
static void read_noise(GcLog *log, const char *message) {
    const char *at = strchr(message, ':'), *equals;
    if (strcmp(message, "Counters: unavailable") == 0)
        notes_add(log->notes, "%s: hardware counters were unavailable", log->path);
    if (!strchr(at, '=') || json_object_size(log->noise) == NOISE_ROW_LIMIT)
        return;
    json_t *counts = json_object();
    object_put(log->noise, message, at - message, counts);
    while (json_object_size(counts) < NOISE_COUNT_LIMIT && (equals = strchr(at, '='))) {
        const char *name = last_word(at, equals);
        uint64_t count;
        at = equals + 1;
        object_put(counts, name, equals - name,
                   scan_integer(&at, &count) ? json_integer(count) : json_null());
    }
}

static void read_window(GcLog *log, const char *at) {
    int64_t duration = 0;
    scan_decimal(&at, MILLISECOND, &duration);
    json_object_set_new(log->noise, strstr(at, "marked") ? "Marked window" : "Whole run",
                        json_pack("{so}", "length_ms", value_number((double)duration / MILLISECOND)));
}

static void read_collector(GcLog *log, const char *name) {
    if (log->collector || log->pauses.count > 0)
        refuse(log, "a second run starts here; give each run a log of its own");
    else
        log->collector = text_format("%s", starts_with(name, "The Z ") ? "Z" : name);
}

// Threads write their lines slightly out of order.
static void advance_clock(GcLog *log, const LogLine *line) {
    if (!line->has_time)
        return;
    if (!log->has_time && log->pauses.count > 0)
        refuse(log, "this line has a time, but the pauses before it have none");
    else if (!log->has_time)
        log->start = log->end = line->time;
    else if (line->time < log->end - SECOND && line->kind != MESSAGE_COLLECTOR)
        refuse(log, "time goes backwards here; give each run a log of its own, with its lines in order");
    log->has_time = true;
    log->end = MAX(log->end, line->time);
}

static void read_message(GcLog *log, LogLine *line) {
    switch (line->kind) {
    case MESSAGE_COLLECTION: read_collection(log, line); break;
    case MESSAGE_COLLECTOR: read_collector(log, line->body); break;
    case MESSAGE_REGION_SIZE: scan_size(&line->body, &log->region_size); break;
    case MESSAGE_SAFEPOINT: read_safepoint(log, line->body); break;
    case MESSAGE_WINDOW: read_window(log, line->body); break;
    case MESSAGE_CORE:
    case MESSAGE_COUNTERS: read_noise(log, line->message); break;
    case MESSAGE_HOST_NOISE: notes_add(log->notes, "%s: the host's noise is not counted", log->path); break;
    case MESSAGE_EXIT: log->has_exit_line = true; break;
    }
}

// A last line without a line end counts if its own end shows that it is whole.
static bool is_cut_short(const Line *line, const LogLine *parsed) {
    const char *end = parsed->end;
    int64_t duration;
    if (line->is_ended || parsed->kind == MESSAGE_EXIT || parsed->kind == MESSAGE_HOST_NOISE)
        return false;
    return !take_duration(parsed->body, &end, &duration) &&
           strcmp(last_word(parsed->message, end), "ns") != 0;
}

static void read_line(void *context, const Line *line) {
    GcLog *log = context;
    LogLine parsed;
    if (log->error)
        return;
    log->line_number = line->number;
    if (!log_line_parse(line, &parsed)) {
        if (log->known_line_count == 0 && (strstr(line->text, "[GC (") || strstr(line->text, "[Full GC (")))
            refuse(log, "this is the log format of Java 8; only that of -Xlog:gc can be read");
        return;
    }
    if (is_cut_short(line, &parsed)) {
        note_damage(log, "cut short");
        return;
    }
    log->known_line_count += parsed.kind != MESSAGE_EXIT;
    advance_clock(log, &parsed);
    if (!log->error)
        read_message(log, &parsed);
}

static void finish(GcLog *log) {
    if (log->known_line_count == 0)
        log->error = text_format("%s: none of its %" PRIu64 " lines is from -Xlog:gc, in ASCII or UTF-8",
                                 log->path, log->line_number);
    if (log->damaged_line_count > NAMED_DAMAGE_LIMIT)
        notes_add(log->notes, "%s: %" PRIu64 " lines were left out in all", log->path,
                  log->damaged_line_count);
    if (!log->has_time)
        notes_add(log->notes,
                  "%s: its lines have no times; rates and utilisation need the decorator `uptime`",
                  log->path);
    if (log->pauses.count > 0)
        log->end = MAX(log->end, log->last_pause_end);
    if (log->collector && strcmp(log->collector, "Shenandoah") == 0) // only its rare full pauses have sizes
        log->allocated = NAN;
}

GcLog *gc_log_read(const char *path) {
    GcLog *log = allocate_zeroed(sizeof *log);
    log->path = path;
    log->notes = json_array();
    log->noise = json_object();
    log->histogram = histogram_create();
    log->utilisation = utilisation_create();
    log->allocated = log->promoted = log->peak_before = log->peak_after = log->peak_capacity = NAN;
    log->region_size = log->last_after = log->spaces.old_growth = NAN;
    char *read_error = lines_visit(path, read_line, log);
    if (log->error)
        free(read_error);
    else if (read_error && log->known_line_count == 0)
        log->error = read_error;
    else
        finish(log);
    if (read_error && !log->error) {
        notes_add(log->notes, "%s, after line %" PRIu64, read_error, log->line_number);
        free(read_error);
    }
    return log;
}

void gc_log_destroy(GcLog *log) {
    tallies_destroy(&log->causes);
    tallies_destroy(&log->phases);
    json_decref(log->notes);
    json_decref(log->noise);
    free(log->histogram);
    free(log->utilisation);
    free(log->collector);
    free(log->error);
    free(log);
}
