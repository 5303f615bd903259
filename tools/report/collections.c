#include "tools/report/collections.h"

#include <string.h>

// HotSpot 25's ZGC starts a message with its generation: "Y: ", "y: " or "O: ".
static const char *after_generation(const char *message) {
    return *message && strchr("YyO", *message) && message[1] == ':' && message[2] == ' ' ? message + 3
                                                                                         : message;
}

bool phase_is_concurrent(const char *name) {
    return starts_with(after_generation(name), "Concurrent ");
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

// The line that announces a pause ends with its name or its cause. One with sizes has lost its duration.
static void check_untimed_pause(GcLog *log, const LogLine *line) {
    const char *at = strrchr(line->body, ')');
    if (strstr(line->body, "->") || (at && strpbrk(at, "0123456789")) ||
        (!at && strpbrk(line->body, "(0123456789")))
        gc_log_note_damage(log, "damaged");
}

// Centuries would overflow the sums.
static bool is_absurd(const Delays *delays, int64_t duration) {
    return duration > INT64_MAX / 4 - delays->all.total;
}

// Sizes that did not parse, or the start of another line.
static bool is_garbled(const char *name, const char *end) {
    return (memchr(name, '>', end - name) && memmem(name, end - name, "M->", 3)) || strstr(name, " GC(");
}

// Other lines can be far out of order, since a pause is logged after its end.
static void check_order(GcLog *log) {
    if (log->has_pauses && log->now < log->latest_pause - SECOND)
        gc_log_refuse(log,
                      "time goes backwards here; give each run a log of its own, with its lines in order");
    log->latest_pause = log->now;
    log->has_pauses = true;
}

// A pause's line is written at its end.
static void read_pause(GcLog *log, const LogLine *line, const char *end, int64_t duration) {
    Sample sample = sample_at(log->now);
    bool has_change = take_change(line->body, &end, &sample);
    if (is_garbled(line->body, end) || is_absurd(&log->activity->pauses, duration)) {
        gc_log_note_damage(log, "damaged");
        return;
    }
    check_order(log);
    sample.pause = (double)duration;
    if (has_change)
        heap_history_add_pause(&log->heap, line, &sample);
    activity_add_pause(log->activity, line->body, end - line->body, log->now, duration);
    activity_add_sample(log->activity, &sample);
}

// The last line of a cycle of G1, of CMS, and the first with a duration of Shenandoah's marking.
static bool counts_as_cycle(const char *name, const char *end) {
    static const char *const names[] = {"Concurrent Mark Cycle", "Concurrent Reset",
                                        "Concurrent marking roots"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (name + strlen(names[i]) == end && starts_with(name, names[i]))
            return true;
    return false;
}

static void read_phase(GcLog *log, const char *name, const char *end, int64_t duration) {
    Sample sample = sample_at(log->now);
    if (take_change(name, &end, &sample))
        activity_add_sample(log->activity, &sample);
    size_t indentation = strspn(name, " ");
    name += indentation;
    while (end > name && (end[-1] == ':' || end[-1] == ' '))
        end--;
    log->activity->cycle_count += counts_as_cycle(name, end);
    // Deeper levels, and ZGC's lines for each of its threads, are too fine to compare.
    if (indentation <= 2 && end > name && !memmem(name, end - name, " (Z", 3) && duration < INT64_MAX >> 16)
        tallies_add(&log->activity->phases, name, end - name, duration);
}

static bool is_cycle_of_zgc(const char *message) {
    return starts_with(message, "Garbage Collection") || starts_with(message, "Minor Collection") ||
           starts_with(message, "Major Collection");
}

static void read_cycle(GcLog *log, const LogLine *line) {
    Sample sample = sample_at(log->now);
    const char *end = line->end;
    int64_t duration;
    take_duration(line->body, &end, "s", &duration);
    if (!take_change(line->body, &end, &sample))
        return;
    heap_history_add_cycle(&log->heap, line, &sample);
    activity_add_sample(log->activity, &sample);
    log->activity->cycle_count++;
}

void collections_read(GcLog *log, const LogLine *line) {
    const char *message = after_generation(line->body), *end = line->end;
    int64_t duration;
    bool is_pause = starts_with(message, "Pause "),
         is_timed = take_duration(line->body, &end, "ms", &duration);
    if (is_pause && is_timed)
        read_pause(log, line, end, duration);
    else if (is_pause)
        check_untimed_pause(log, line);
    else if (is_timed)
        read_phase(log, line->body, end, duration);
    else if (is_cycle_of_zgc(message))
        read_cycle(log, line);
    else if (!starts_with(line->body, "O: ")) // the program allocates only in the young generation
        heap_history_read(&log->heap, line->collection_id, message);
}

// Such as "Allocation Stall (main) 1.500ms".
void collections_read_stall(GcLog *log, const LogLine *line) {
    const char *end = line->end;
    int64_t duration;
    if (!take_duration(line->message, &end, "ms", &duration) || is_absurd(&log->activity->stalls, duration)) {
        gc_log_note_damage(log, "damaged");
        return;
    }
    Sample sample = sample_at(log->now);
    sample.stall = (double)duration;
    activity_add_stall(log->activity, line->message, line->body - strlen(" (") - line->message, log->now,
                       duration);
    activity_add_sample(log->activity, &sample);
}
