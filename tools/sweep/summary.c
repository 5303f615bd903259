#include "tools/sweep/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/table.h"
#include "tools/report/values.h"
#include "tools/sweep/results.h"
#include "tools/sweep/statistics.h"

static int compare_configurations(const json_t *first, const json_t *second) {
    int order = strcmp(member_text(first, "jvm"), member_text(second, "jvm"));
    if (order == 0)
        order = strcmp(member_text(first, "collector"), member_text(second, "collector"));
    return order ? order : (int)(member_number(first, "heap_mb") - member_number(second, "heap_mb"));
}

static int compare_results(const void *first, const void *second) {
    const json_t *left = *(json_t *const *)first, *right = *(json_t *const *)second;
    int order = compare_configurations(left, right);
    return order ? order : strverscmp(member_text(left, "name"), member_text(right, "name"));
}

// Whether an equal result is among the last of the sorted ones, as when a folder was named twice.
static bool is_repeated(const json_t *in_order, json_t *result) {
    for (size_t i = json_array_size(in_order); i-- > 0;) {
        json_t *earlier = json_array_get(in_order, i);
        if (compare_results(&earlier, &result) != 0)
            return false;
        if (json_equal(earlier, result))
            return true;
    }
    return false;
}

static json_t *sorted(const json_t *results) {
    size_t count = json_array_size(results);
    json_t **items = allocate_zeroed(count * sizeof *items), *in_order = json_array();
    for (size_t i = 0; i < count; i++)
        items[i] = json_array_get(results, i);
    qsort(items, count, sizeof *items, compare_results);
    for (size_t i = 0; i < count; i++)
        if (!is_repeated(in_order, items[i]))
            json_array_append(in_order, items[i]);
    free(items);
    return in_order;
}

// Figures of windows and of whole runs cannot be compared, so windows serve only if all runs have one.
static bool choose_windows(const json_t *results, json_t *notes) {
    size_t marked_count = 0, unmarked_count = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (result_has_succeeded(result))
            ++*(json_is_object(json_object_get(result, "window")) ? &marked_count : &unmarked_count);
    }
    if (marked_count > 0 && unmarked_count > 0)
        notes_add(notes, "these figures are for whole runs, as only some logs show the program's window; "
                         "HotSpot's never do");
    else if (marked_count > 0)
        notes_add(notes, "these figures are for the window that the program marks; see --window");
    return marked_count > 0 && unmarked_count == 0;
}

static double figure(const json_t *result, bool of_window, const char *key) {
    return member_number(of_window ? json_object_get(result, "window") : result, key);
}

// By JVM, the least time of any run with its pauses taken out. With a collector that cost nothing, the
// program would take this long at most.
static json_t *find_baselines(const json_t *results, bool of_window) {
    json_t *baselines = json_object();
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        const char *jvm = member_text(result, "jvm");
        double time = figure(result, of_window, "time_ms") - figure(result, of_window, "pause_ms");
        if (result_has_succeeded(result))
            json_object_set_new(baselines, jvm, json_real(fmin(member_number(baselines, jvm), time)));
    }
    return baselines;
}

// Of the sorted results from `start` up to `end`.
static json_t *summarise_configuration(const json_t *results, size_t start, size_t end, bool of_window,
                                       const json_t *baselines) {
    const json_t *first = json_array_get(results, start);
    Statistic time = {0}, pause = {0}, stall = {0};
    for (size_t i = start; i < end; i++) {
        const json_t *result = json_array_get(results, i);
        if (result_has_succeeded(result)) {
            statistic_add(&time, figure(result, of_window, "time_ms"));
            statistic_add(&pause, figure(result, of_window, "pause_ms"));
            statistic_add(&stall, figure(result, of_window, "stall_ms")); // unknown in an older result
        }
    }
    double heap = member_number(first, "heap_mb"),
           least = member_number(baselines, member_text(first, "jvm"));
    json_t *figures = json_pack("{sosOsisosisi}", "jvm", value_text(member_text(first, "jvm")), "collector",
                                json_object_get(first, "collector"), "heap_mb", (int)heap, "multiple",
                                value_number(heap / member_number(first, "minimum_heap_mb")), "succeeded",
                                time.count, "failed", (int)(end - start - time.count));
    json_object_set_new(figures, "time_ms", value_number(statistic_mean(&time)));
    json_object_set_new(figures, "time_ms_ci95", value_number(statistic_margin(&time)));
    json_object_set_new(figures, "pause_ms", value_number(statistic_mean(&pause)));
    json_object_set_new(figures, "pause_ms_ci95", value_number(statistic_margin(&pause)));
    json_object_set_new(figures, "overhead", value_number(statistic_mean(&time) / least));
    json_object_set_new(figures, "overhead_ci95", value_number(statistic_margin(&time) / least));
    json_object_set_new(figures, "stall_ms", value_number(statistic_mean(&stall)));
    json_object_set_new(figures, "stall_ms_ci95", value_number(statistic_margin(&stall)));
    return figures;
}

static json_t *summarise_configurations(const json_t *results, bool of_window) {
    json_t *configurations = json_array(), *baselines = find_baselines(results, of_window);
    for (size_t start = 0, end = 0; start < json_array_size(results); start = end) {
        while (end < json_array_size(results) &&
               compare_configurations(json_array_get(results, start), json_array_get(results, end)) == 0)
            end++;
        json_array_append_new(configurations,
                              summarise_configuration(results, start, end, of_window, baselines));
    }
    json_decref(baselines);
    return configurations;
}

static json_t *heading_for_people(const char *key) {
    return strstr(key, "_ci95") ? json_string("±") : table_label(key);
}

// A row for each object, and a column for each key of the first.
static json_t *tabulate(const char *title, const json_t *objects, json_t *(*heading)(const char *key)) {
    json_t *table = table_create(json_string(title)), *headings = table_add_row(table), *value;
    json_t *first = json_array_get(objects, 0);
    const char *key;
    json_object_foreach (first, key, value)
        json_array_append_new(headings, heading(key));
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *row = table_add_row(table);
        json_object_foreach (first, key, value)
            table_add_member(row, json_array_get(objects, i), key);
    }
    return table;
}

static json_t *failures(const json_t *results) {
    json_t *failed = json_array();
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (!result_has_succeeded(result))
            json_array_append_new(failed, json_pack("{ssss}", "run", member_text(result, "name"), "failure",
                                                    member_text(result, "failure")));
    }
    return failed;
}

static json_t *machines(const json_t *results) {
    json_t *distinct = json_array();
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        json_t *machine = json_copy(json_object_get(result, "machine"));
        json_object_update(machine, json_object_get(result, "version"));
        if (!array_contains(distinct, machine))
            json_array_append(distinct, machine);
        json_decref(machine);
    }
    return distinct;
}

static void note_differences(json_t *notes, const json_t *objects, const char *key, const char *subject) {
    const json_t *first = json_object_get(json_array_get(objects, 0), key);
    for (size_t i = 1; i < json_array_size(objects); i++)
        if (!json_equal(first, json_object_get(json_array_get(objects, i), key)))
            notes_add(notes, "these runs differ in their %s", subject);
}

static void note_emulation(json_t *notes, const json_t *results) {
    json_t *option = json_string("--emulate");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        if (strcmp(member_text(result, "jvm"), "booted") == 0 &&
            (json_is_false(json_object_get(json_object_get(result, "machine"), "has_kvm")) ||
             json_is_true(json_object_get(json_object_get(result, "machine"), "is_emulated")) ||
             array_contains(json_object_get(result, "command"), option)))
            notes_add(notes, "booted runs were emulated, so their times cannot be compared with native ones");
    }
    json_decref(option);
}

Findings summary_of_results(json_t *results, bool ignores_window) {
    json_t *runs = sorted(results), *tables = json_array(), *notes = json_array();
    bool of_window = !ignores_window && choose_windows(runs, notes);
    json_t *configurations = summarise_configurations(runs, of_window);
    json_t *failed = failures(runs), *used = machines(runs);
    json_array_append_new(tables, tabulate("Means of the runs that succeeded, with 95% confidence intervals",
                                           configurations, heading_for_people));
    if (json_array_size(failed) > 0) {
        json_array_append_new(tables, tabulate("Failures", failed, table_label));
        notes_add(notes, "%zu of %zu runs failed", json_array_size(failed), json_array_size(runs));
    }
    json_array_append_new(tables, tabulate("Machines", used, table_label));
    note_differences(notes, used, "processor", "processor");
    note_differences(notes, used, "cores", "number of cores");
    note_differences(notes, runs, "version", "build of Ibrik or version of the JDK");
    note_differences(notes, runs, "minimum_heap_mb", "minimum heap");
    note_emulation(notes, runs);
    return (Findings){json_pack("{sssoso}", "window", of_window ? "marked" : "all", "configurations",
                                configurations, "runs", runs),
                      tables, tabulate("", configurations, json_string), notes};
}
