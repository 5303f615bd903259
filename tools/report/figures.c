#include "tools/report/figures.h"

#include <math.h>
#include <stdio.h>

#include "tools/report/collections.h"
#include "tools/report/values.h"

static void put(json_t *object, const char *key, double number) {
    json_object_set_new(object, key, value_number(number));
}

static void put_count(json_t *object, const char *key, uint64_t count) {
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static double seconds(const GcLog *log, int64_t duration) {
    return log->has_time ? (double)duration / SECOND : NAN;
}

static double total_milliseconds(const Tally *tally) {
    return (double)tally->total / MILLISECOND;
}

static double mean_milliseconds(const Tally *tally) {
    return total_milliseconds(tally) / (double)tally->count;
}

static double longest_milliseconds(const Tally *tally) {
    return tally->count > 0 ? (double)tally->longest / MILLISECOND : NAN;
}

static void put_delays(json_t *figures, const Activity *activity, double duration) {
    const Tally *pauses = &activity->pauses.all, *stalls = &activity->stalls.all;
    put_count(figures, "pauses", pauses->count);
    put(figures, "total_pause_ms", total_milliseconds(pauses));
    put(figures, "mean_pause_ms", mean_milliseconds(pauses));
    put(figures, "longest_pause_ms", longest_milliseconds(pauses));
    put(figures, "time_paused_percent", 100.0 * pauses->total / SECOND / duration);
    put(figures, "mean_time_to_safepoint_ms", mean_milliseconds(&activity->reaching_safepoint));
    put(figures, "longest_time_to_safepoint_ms", longest_milliseconds(&activity->reaching_safepoint));
    put_count(figures, "concurrent_cycles", activity->cycle_count);
    put_count(figures, "stalls", stalls->count);
    put(figures, "total_stall_ms", total_milliseconds(stalls));
    put(figures, "longest_stall_ms", longest_milliseconds(stalls));
}

static void put_sizes(json_t *figures, const Activity *activity, double allocating_time) {
    put(figures, "peak_heap_before_mb", activity->peak_before / MIB);
    put(figures, "peak_heap_after_mb", activity->peak_after / MIB);
    put(figures, "peak_capacity_mb", activity->peak_capacity / MIB);
    put(figures, "allocated_mb", activity->allocated / MIB);
    put(figures, "allocation_mb_per_s", activity->allocated / MIB / allocating_time);
    put(figures, "promoted_mb", activity->promoted / MIB);
    put(figures, "promotion_mb_per_s", activity->promoted / MIB / allocating_time);
}

static json_t *summary(const GcLog *log) {
    double duration = seconds(log, log->end - log->start);
    json_t *figures =
        json_pack("{soss}", "collector", log->collector ? value_text(log->collector) : json_null(), "covers",
                  log->has_window ? "window" : "whole run");
    put(figures, "start_s", seconds(log, log->start - log->first_time));
    put(figures, "duration_s", duration);
    put_delays(figures, log->activity, duration);
    put_sizes(figures, log->activity, seconds(log, log->activity->allocating_time));
    return figures;
}

static json_t *percentiles(const Delays *delays) {
    static const unsigned millionths[] = {500000, 750000, 900000, 950000, 990000, 999000, 999900};
    json_t *figures = json_object();
    if (delays->all.count == 0)
        return figures;
    for (size_t i = 0; i < COUNT_OF(millionths); i++) {
        char name[16];
        snprintf(name, sizeof name, "p%g", millionths[i] / 1e4);
        put(figures, name, (double)histogram_percentile(delays->histogram, millionths[i]) / MILLISECOND);
    }
    put(figures, "p100", longest_milliseconds(&delays->all));
    return figures;
}

static json_t *utilisations(const GcLog *log, const Utilisation *utilisation) {
    json_t *figures = json_object();
    for (unsigned i = 0; i < UTILISATION_WINDOW_COUNT && utilisation && log->has_time; i++) {
        if ((int64_t)utilisation_window_milliseconds[i] * MILLISECOND > log->end - log->start)
            break;
        char name[16];
        snprintf(name, sizeof name, "%u ms", utilisation_window_milliseconds[i]);
        put(figures, name, 100 * utilisation_minimum(utilisation, i));
    }
    return figures;
}

static json_t *named_durations(const Tallies *tallies, bool are_phases) {
    json_t *all = json_object();
    for (const Tally *tally = tallies->tallies; tally < tallies->tallies + tallies->count; tally++) {
        json_t *figures = json_object();
        put_count(figures, "count", tally->count);
        put(figures, "total_ms", total_milliseconds(tally));
        put(figures, "longest_ms", longest_milliseconds(tally));
        if (are_phases)
            json_object_set_new(figures, "concurrent", json_boolean(phase_is_concurrent(tally->name)));
        object_put(all, tally->name, tally->name_length, figures);
    }
    return all;
}

static json_t *history(const GcLog *log) {
    const Activity *activity = log->activity;
    json_t *all = json_array();
    for (unsigned i = 0; log->has_time && i < activity->timeline.count; i++) {
        const Sample *sample = &activity->timeline.samples[i];
        json_t *figures = json_object();
        put(figures, "time_s", seconds(log, sample->time - log->start));
        put(figures, "pause_ms", sample->pause / MILLISECOND);
        put(figures, "stall_ms", sample->stall / MILLISECOND);
        put(figures, "before_mb", sample->before / MIB);
        put(figures, "after_mb", sample->after / MIB);
        put(figures, "capacity_mb", sample->capacity / MIB);
        put(figures, "allocated_mb", isnan(activity->allocated) ? NAN : sample->allocated / MIB);
        put(figures, "promoted_mb", sample->promoted / MIB);
        put(figures, "allocating_s", seconds(log, sample->allocating_time));
        json_array_append_new(all, figures);
    }
    return all;
}

json_t *figures_of_log(const GcLog *log) {
    const Delays *pauses = &log->activity->pauses, *stalls = &log->activity->stalls;
    json_t *figures = json_pack("{sosO}", "log", value_text(log->path), "notes", log->notes);
    json_object_set_new(figures, "summary", summary(log));
    json_object_set_new(figures, "pause_percentiles_ms", percentiles(pauses));
    json_object_set_new(figures, "stall_percentiles_ms", percentiles(stalls));
    json_object_set_new(figures, "minimum_mutator_utilisation_percent",
                        utilisations(log, pauses->utilisation));
    json_object_set_new(figures, "utilisation_with_stalls_percent", utilisations(log, stalls->utilisation));
    json_object_set_new(figures, "pauses_by_cause", named_durations(&pauses->by_cause, false));
    json_object_set_new(figures, "stalls_by_cause", named_durations(&stalls->by_cause, false));
    json_object_set_new(figures, "phases", named_durations(&log->activity->phases, true));
    json_object_set(figures, "noise", log->noise);
    json_object_set_new(figures, "timeline", history(log));
    return figures;
}
