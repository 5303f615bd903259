#include "tools/report/figures.h"

#include <math.h>
#include <stdio.h>

#include "tools/report/log_line.h"
#include "tools/report/values.h"

static void put(json_t *object, const char *key, double number) {
    json_object_set_new(object, key, value_number(number));
}

static double seconds_until(const GcLog *log, int64_t time) {
    return log->has_time ? (double)(time - log->start) / SECOND : NAN;
}

static double mean_milliseconds(const Tally *tally) {
    return (double)tally->total / (double)tally->count / MILLISECOND;
}

static double longest_milliseconds(const Tally *tally) {
    return tally->count > 0 ? (double)tally->longest / MILLISECOND : NAN;
}

static json_t *summary(const GcLog *log) {
    double duration = seconds_until(log, log->end), measured = seconds_until(log, log->last_change_time);
    json_t *figures =
        json_pack("{so}", "collector", log->collector ? value_text(log->collector) : json_null());
    put(figures, "duration_s", duration);
    json_object_set_new(figures, "pauses", json_integer(log->pauses.count));
    put(figures, "total_pause_ms", (double)log->pauses.total / MILLISECOND);
    put(figures, "mean_pause_ms", mean_milliseconds(&log->pauses));
    put(figures, "longest_pause_ms", longest_milliseconds(&log->pauses));
    put(figures, "time_paused_percent", 100.0 * log->pauses.total / SECOND / duration);
    put(figures, "mean_time_to_safepoint_ms", mean_milliseconds(&log->reaching_safepoint));
    put(figures, "longest_time_to_safepoint_ms", longest_milliseconds(&log->reaching_safepoint));
    put(figures, "peak_heap_before_mb", log->peak_before / MIB);
    put(figures, "peak_heap_after_mb", log->peak_after / MIB);
    put(figures, "peak_capacity_mb", log->peak_capacity / MIB);
    put(figures, "allocated_mb", log->allocated / MIB);
    put(figures, "allocation_mb_per_s", log->allocated / MIB / measured);
    put(figures, "promoted_mb", log->promoted / MIB);
    put(figures, "promotion_mb_per_s", log->promoted / MIB / measured);
    return figures;
}

static json_t *percentiles(const GcLog *log) {
    static const unsigned millionths[] = {500000, 750000, 900000, 950000, 990000, 999000, 999900};
    json_t *figures = json_object();
    if (log->pauses.count == 0)
        return figures;
    for (size_t i = 0; i < COUNT_OF(millionths); i++) {
        char name[16];
        snprintf(name, sizeof name, "p%g", millionths[i] / 1e4);
        put(figures, name, (double)histogram_percentile(log->histogram, millionths[i]) / MILLISECOND);
    }
    put(figures, "p100", longest_milliseconds(&log->pauses));
    return figures;
}

static json_t *utilisations(const GcLog *log) {
    json_t *figures = json_object();
    for (unsigned i = 0; i < UTILISATION_WINDOW_COUNT; i++) {
        if (!log->has_time ||
            (int64_t)utilisation_window_milliseconds[i] * MILLISECOND > log->end - log->start)
            break;
        char name[16];
        snprintf(name, sizeof name, "%u ms", utilisation_window_milliseconds[i]);
        put(figures, name, 100 * utilisation_minimum(log->utilisation, i));
    }
    return figures;
}

static json_t *named_durations(const Tallies *tallies) {
    json_t *all = json_object();
    for (const Tally *tally = tallies->tallies; tally < tallies->tallies + tallies->count; tally++) {
        json_t *figures = json_object();
        json_object_set_new(figures, "count", json_integer(tally->count));
        put(figures, "total_ms", (double)tally->total / MILLISECOND);
        put(figures, "longest_ms", longest_milliseconds(tally));
        object_put(all, tally->name, tally->name_length, figures);
    }
    return all;
}

static json_t *history(const GcLog *log) {
    json_t *all = json_array();
    for (unsigned i = 0; log->has_time && i < log->timeline.count; i++) {
        const Sample *sample = &log->timeline.samples[i];
        json_t *figures = json_object();
        put(figures, "time_s", seconds_until(log, sample->time));
        put(figures, "pause_ms", sample->pause / MILLISECOND);
        put(figures, "before_mb", sample->before / MIB);
        put(figures, "after_mb", sample->after / MIB);
        put(figures, "capacity_mb", sample->capacity / MIB);
        put(figures, "allocated_mb", isnan(log->allocated) ? NAN : sample->allocated / MIB);
        put(figures, "promoted_mb", sample->promoted / MIB);
        json_array_append_new(all, figures);
    }
    return all;
}

json_t *figures_of_log(const GcLog *log) {
    json_t *figures = json_pack("{sosO}", "log", value_text(log->path), "notes", log->notes);
    json_object_set_new(figures, "summary", summary(log));
    json_object_set_new(figures, "pause_percentiles_ms", percentiles(log));
    json_object_set_new(figures, "minimum_mutator_utilisation_percent", utilisations(log));
    json_object_set_new(figures, "pauses_by_cause", named_durations(&log->causes));
    json_object_set_new(figures, "phases", named_durations(&log->phases));
    json_object_set(figures, "noise", log->noise);
    json_object_set_new(figures, "timeline", history(log));
    return figures;
}
