#include "tools/report/gc_log.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/collections.h"
#include "tools/report/values.h"

enum { NAMED_DAMAGE_LIMIT = 5, NOISE_ROW_LIMIT = 512, NOISE_COUNT_LIMIT = 32 };

void gc_log_refuse(GcLog *log, const char *reason) {
    log->error = text_format("%s:%" PRIu64 ": %s", log->path, log->line_number, reason);
}

void gc_log_note_damage(GcLog *log, const char *damage) {
    if (++log->damaged_line_count <= NAMED_DAMAGE_LIMIT)
        notes_add(log->notes, "%s:%" PRIu64 ": this line is %s, and was left out", log->path,
                  log->line_number, damage);
}

static void read_safepoint(GcLog *log, const char *at) {
    static const char label[] = "Reaching safepoint: ";
    int64_t duration;
    at = strstr(at, label);
    if (at && scan_word(&at, label) && scan_decimal(&at, 1, &duration) && scan_word(&at, " ns"))
        tally_add(&log->activity->reaching_safepoint, duration);
    else
        gc_log_note_damage(log, "damaged");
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

// The name is that of its flag, as in -XX:+UseZGC.
static void read_collector(GcLog *log, const char *name) {
    if (log->collector || log->has_pauses)
        gc_log_refuse(log, "a second run starts here; give each run a log of its own");
    else if (starts_with(name, "The Z "))
        log->collector = text_format("Z");
    else
        log->collector = text_format("%s", strcmp(name, "Concurrent Mark Sweep") ? name : "ConcMarkSweep");
}

// Forgets what came before.
static void begin_window(GcLog *log, int64_t time) {
    if (log->is_past_window) // sizes have not been followed since the last one
        heap_history_start(&log->heap, log->heap.region_size);
    activity_destroy(log->activity);
    log->activity = activity_create();
    log->start = log->end = time;
    log->has_window = true;
    log->is_past_window = false;
}

static void end_window(GcLog *log, int64_t time) {
    if (!log->is_past_window)
        log->end = time;
    log->has_window = log->is_past_window = true;
}

static void follow_scope(GcLog *log) {
    int64_t elapsed = log->now - log->first_time;
    if (!log->has_window && elapsed >= log->scope.from)
        begin_window(log, log->first_time + log->scope.from);
    if (elapsed > log->scope.to)
        end_window(log, log->first_time + log->scope.to);
}

static void advance_clock(GcLog *log, const LogLine *line) {
    if (!line->has_time)
        return;
    if (!log->has_time && log->has_pauses)
        gc_log_refuse(log, "this line has a time, but the pauses before it have none");
    if (!log->has_time)
        log->first_time = log->start = log->end = log->heap.last_time = line->time;
    log->has_time = true;
    log->now = line->time;
    if (log->scope.kind == SCOPE_TIMES)
        follow_scope(log);
    if (!log->is_past_window)
        log->end = MAX(log->end, log->now);
}

static void read_mark(GcLog *log, const LogLine *line) {
    log->has_marks = true;
    if (log->scope.kind == SCOPE_MARKED)
        (line->kind == MESSAGE_WINDOW_BEGINS ? begin_window : end_window)(log, log->now);
}

static void read_message(GcLog *log, LogLine *line) {
    if (log->is_past_window && line->kind <= MESSAGE_SAFEPOINT)
        return;
    switch (line->kind) {
    case MESSAGE_COLLECTION: collections_read(log, line); break;
    case MESSAGE_ALLOCATION_STALL:
    case MESSAGE_RELOCATION_STALL: collections_read_stall(log, line); break;
    case MESSAGE_SAFEPOINT: read_safepoint(log, line->body); break;
    case MESSAGE_COLLECTOR: read_collector(log, line->body); break;
    case MESSAGE_REGION_SIZE: scan_size(&line->body, &log->heap.region_size); break;
    case MESSAGE_HEAP_LIMIT: scan_size(&line->body, &log->heap_limit); break;
    case MESSAGE_WINDOW_BEGINS:
    case MESSAGE_WINDOW_ENDS: read_mark(log, line); break;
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
    if (line->is_ended || !*parsed->body)
        return false;
    return !take_duration(parsed->message, &end, "ms", &duration) &&
           !take_duration(parsed->message, &end, "s", &duration) && !starts_with(end - 2, "%)") &&
           strcmp(last_word(parsed->message, end), "ns") != 0;
}

static void read_unknown_line(GcLog *log, const char *text) {
    if (log->known_line_count == 0 && (strstr(text, "[GC (") || strstr(text, "[Full GC (")))
        gc_log_refuse(log, "this is the log format of Java 8; only that of -Xlog:gc can be read");
    else if (strstr(text, " messages dropped due to async logging"))
        notes_add(log->notes, "%s: the JVM has dropped lines; leave out -Xlog:async", log->path);
}

static void read_line(void *context, const Line *line) {
    GcLog *log = context;
    LogLine parsed;
    if (log->error)
        return;
    log->line_number = line->number;
    if (!log_line_parse(line, &parsed)) {
        read_unknown_line(log, line->text);
        return;
    }
    if (is_cut_short(line, &parsed)) {
        gc_log_note_damage(log, "cut short");
        return;
    }
    log->known_line_count += parsed.kind != MESSAGE_EXIT;
    advance_clock(log, &parsed);
    if (!log->error)
        read_message(log, &parsed);
}

static bool is_collector(const GcLog *log, const char *name) {
    return log->collector && strcmp(log->collector, name) == 0;
}

static void note_what_is_missing(GcLog *log) {
    if (log->damaged_line_count > NAMED_DAMAGE_LIMIT)
        notes_add(log->notes, "%s: %" PRIu64 " lines were left out in all", log->path,
                  log->damaged_line_count);
    if (!log->has_time)
        notes_add(log->notes,
                  "%s: its lines have no times; rates and utilisation need the decorator `uptime`",
                  log->path);
    if (is_collector(log, "Z") && log->activity->cycle_count > 0 && !log->has_pauses)
        notes_add(log->notes, "%s: ZGC's pauses are not in it; they need -Xlog:gc*", log->path);
}

static void finish(GcLog *log) {
    Activity *activity = log->activity;
    if (log->known_line_count == 0)
        log->error = text_format("%s: none of its %" PRIu64 " lines is from -Xlog:gc, in ASCII or UTF-8",
                                 log->path, log->line_number);
    else if (log->scope.kind == SCOPE_TIMES && !log->has_window)
        log->error =
            text_format("%s: %s", log->path,
                        log->has_time ? "it ends before that window" : "a window needs lines with times");
    note_what_is_missing(log);
    if (activity->pauses.all.count > 0) {
        log->start = MIN(log->start, activity->first_pause_start);
        log->first_time = MIN(log->first_time, log->start);
        log->end = MAX(log->end, activity->last_pause_end);
    }
    if (is_collector(log, "Shenandoah")) // only its rare full pauses have sizes
        activity->allocated = NAN;
}

GcLog *gc_log_read(const char *path, Scope scope) {
    GcLog *log = allocate_zeroed(sizeof *log);
    log->path = path;
    log->scope = scope;
    log->heap_limit = NAN;
    log->notes = json_array();
    log->noise = json_object();
    log->activity = activity_create();
    heap_history_start(&log->heap, NAN);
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
    activity_destroy(log->activity);
    json_decref(log->notes);
    json_decref(log->noise);
    free(log->collector);
    free(log->error);
    free(log);
}
