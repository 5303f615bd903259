#include "tools/report/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "tools/image/results.h"
#include "tools/report/figures.h"
#include "tools/report/output.h"
#include "tools/report/table.h"
#include "tools/report/values.h"
#include "tools/sweep/sweep.h"

static const char help[] =
    "Usage: ibrik report [OPTIONS] LOG...\n"
    "\n"
    "Compares the GC logs of Ibrik and HotSpot: pauses, stalls, utilisation, phases, rates and noise.\n"
    "A log may be compressed with gzip, and - is standard input. A stick's image or a folder of results\n"
    "stands for the logs in it, or for its sweep.\n"
    "\n"
    "  ibrik run '-Xlog:gc*,safepoint:file=gc.log' -jar app.jar\n"
    "  ibrik report gc.log -o report.html\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE   also write FILE, a .html page, .csv or .json; can be repeated\n"
    "  --csv               print CSV instead of text\n"
    "  --json              print JSON instead of text\n"
    "  --window PART       of the logs that follow: marked (the default), all, or seconds as in 2.5-10\n"
    "  --help              print this\n";

// These map a name to a value, and are compared in one table for all logs.
static const char *const compared_sections[] = {"summary", "pause_percentiles_ms", "stall_percentiles_ms",
                                                "minimum_mutator_utilisation_percent",
                                                "utilisation_with_stalls_percent"};
// These map a name to several measures, and have a table for each log.
static const char *const detailed_sections[] = {"pauses_by_cause", "stalls_by_cause", "phases", "noise"};

// An object with every key that any of the objects has, in order of appearance.
static json_t *all_keys(const json_t *objects) {
    json_t *keys = json_object();
    for (size_t i = 0; i < json_array_size(objects); i++)
        json_object_update_missing(keys, json_array_get(objects, i));
    return keys;
}

static void add_comparison(json_t *tables, const json_t *logs, const char *section) {
    json_t *table = table_create(table_label(section)), *headings = table_add_row(table);
    json_t *columns = json_array();
    json_array_append_new(headings, json_string(""));
    for (size_t i = 0; i < json_array_size(logs); i++) {
        table_add_member(headings, json_array_get(logs, i), "log");
        table_add_member(columns, json_array_get(logs, i), section);
    }
    json_t *keys = all_keys(columns), *value;
    const char *key;
    json_object_foreach (keys, key, value) {
        json_t *row = table_add_row(table);
        json_array_append_new(row, table_label(key));
        for (size_t i = 0; i < json_array_size(columns); i++)
            table_add_member(row, json_array_get(columns, i), key);
    }
    if (json_object_size(keys) > 0)
        json_array_append(tables, table);
}

static void add_details(json_t *tables, const json_t *log, const char *section) {
    json_t *named = json_object_get(log, section), *keys = json_object(), *measures, *value;
    const char *name, *key;
    if (json_object_size(named) == 0)
        return;
    json_t *table = table_create(
        json_sprintf("%s: %s", json_string_value(table_label(section)), member_text(log, "log")));
    json_t *headings = table_add_row(table);
    json_array_append_new(headings, json_string(""));
    json_object_foreach (named, name, measures)
        json_object_update_missing(keys, measures);
    json_object_foreach (keys, key, value)
        json_array_append_new(headings, table_label(key));
    json_object_foreach (named, name, measures) {
        json_t *row = table_add_row(table);
        json_array_append_new(row, json_string(name));
        json_object_foreach (keys, key, value)
            table_add_member(row, measures, key);
    }
    json_array_append_new(tables, table);
}

static json_t *tabulate(const json_t *logs) {
    json_t *tables = json_array();
    for (size_t i = 0; i < COUNT_OF(compared_sections); i++)
        add_comparison(tables, logs, compared_sections[i]);
    for (size_t i = 0; i < COUNT_OF(detailed_sections); i++)
        for (size_t j = 0; j < json_array_size(logs); j++)
            add_details(tables, json_array_get(logs, j), detailed_sections[i]);
    return tables;
}

static void add_flat_rows(json_t *rows, const json_t *log, const char *section, const char *name,
                          json_t *measures) {
    const char *measure;
    json_t *value;
    json_object_foreach (measures, measure, value) {
        if (json_is_object(value))
            add_flat_rows(rows, log, section, measure, value);
        else
            json_array_append_new(
                rows, json_pack("[ssssO]", member_text(log, "log"), section, name, measure, value));
    }
}

// One value to a row, as R and pandas like it.
static json_t *flatten(const json_t *logs) {
    json_t *rows = json_pack("[[sssss]]", "log", "section", "name", "measure", "value"), *measures;
    const char *section;
    for (size_t i = 0; i < json_array_size(logs); i++) {
        json_t *log = json_array_get(logs, i);
        json_object_foreach (log, section, measures)
            if (json_is_object(measures))
                add_flat_rows(rows, log, section, "", measures);
    }
    return json_pack("{so}", "rows", rows);
}

typedef struct {
    Outputs outputs;
    Words paths, names; // of each log; the names are for people
    Scope *scopes;      // one for each path
    Words sweeps;       // folders of sweeps' results
    Scope sweep_scope;
} Request;

static Scope parse_scope(const char *text) {
    Scope scope = {SCOPE_TIMES, 0, INT64_MAX};
    const char *at = text;
    if (!strcmp(text, "marked") || !strcmp(text, "all"))
        return (Scope){.kind = strcmp(text, "all") ? SCOPE_MARKED : SCOPE_ALL};
    if (!scan_decimal(&at, SECOND, &scope.from) || !scan_word(&at, "-") ||
        (*at && !scan_decimal(&at, SECOND, &scope.to)) || *at || scope.to <= scope.from)
        fail("--window takes marked, all, or seconds as in 2.5-10 and 2.5-, not '%s'", text);
    return scope;
}

static void add_log(Request *request, const char *path, const char *name, Scope scope) {
    request->scopes = reallocarray(request->scopes, request->paths.count + 1, sizeof scope);
    if (!request->scopes)
        fail("out of memory");
    request->scopes[request->paths.count] = scope;
    words_add(&request->paths, "%s", path);
    words_add(&request->names, "%s", name);
}

static void add_stick(Request *request, const char *path, Scope scope) {
    StickResults results = stick_open_results(path);
    if (results.is_sweep) {
        words_add(&request->sweeps, "%s", results.folder);
        request->sweep_scope = scope;
        return;
    }
    Words logs = stick_find_logs(results.folder);
    if (logs.count == 0)
        fail("%s holds no log of -Xlog:gc", path);
    for (size_t i = 0; i < logs.count; i++)
        add_log(request, text_format("%s/%s", results.folder, logs.items[i]),
                text_format("%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", logs.items[i]), scope);
    words_destroy(&logs);
}

static void add_source(Request *request, const char *path, Scope scope) {
    if (stick_may_be(path))
        add_stick(request, path, scope);
    else
        add_log(request, path, path, scope);
}

static void parse_options(Request *request, int count, char **arguments) {
    enum { NO_OPTION = 1 };
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'}, {"window", required_argument, NULL, 'w'},
        {"csv", no_argument, NULL, 'c'},          {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},         {0}};
    Scope scope = {.kind = SCOPE_MARKED};
    size_t logs_before_scope = 0;
    for (int option; (option = getopt_long(count, arguments, "-:o:h", options, NULL)) != -1;) {
        switch (option) {
        case NO_OPTION: add_source(request, optarg, scope); break;
        case 'w':
            scope = parse_scope(optarg);
            logs_before_scope = request->paths.count + request->sweeps.count;
            break;
        case 'o': words_add(&request->outputs.files, "%s", optarg); break;
        case 'c': request->outputs.printed = FORMAT_CSV; break;
        case 'j': request->outputs.printed = FORMAT_JSON; break;
        case 'h': exit(fputs(help, stdout) < 0);
        case ':': fail("%s needs a value", arguments[optind - 1]);
        default: fail("`report` takes -o, --csv, --json and --window only; see `ibrik report --help`");
        }
    }
    while (optind < count)
        add_source(request, arguments[optind++], scope);
    if (request->sweeps.count > 0 && (request->paths.count > 0 || scope.kind == SCOPE_TIMES))
        fail("a sweep is summarised by itself, with no log or window in seconds; its own logs are in its "
             "folder `runs`");
    if (request->paths.count + request->sweeps.count == 0)
        fail("`report` needs a log of -Xlog:gc; see `ibrik report --help`");
    if (request->paths.count + request->sweeps.count == logs_before_scope)
        fail("--window is for the logs that follow it, and none does");
}

int report_command(int count, char **arguments) {
    Request request = {0};
    parse_options(&request, count, arguments);
    if (request.sweeps.count > 0)
        return sweep_summarise(request.sweeps.items, &request.outputs, request.sweep_scope.kind == SCOPE_ALL);
    outputs_check(&request.outputs);
    json_t *logs = json_array(), *notes = json_array();
    size_t window_count = 0;
    for (size_t i = 0; i < request.paths.count; i++) {
        GcLog *log = gc_log_read(request.paths.items[i], request.scopes[i]);
        if (log->error)
            fail("%s", log->error);
        log->path = request.names.items[i];
        json_array_append_new(logs, figures_of_log(log));
        json_array_extend(notes, log->notes);
        window_count += log->has_window;
        gc_log_destroy(log);
    }
    if (window_count > 0 && window_count < request.paths.count)
        notes_add(notes, "some of these figures are for a window, and some for a whole run; see --window");
    outputs_write(&request.outputs,
                  &(Findings){json_pack("{so}", "logs", logs), tabulate(logs), flatten(logs), notes});
    free(request.scopes);
    return EXIT_SUCCESS;
}
