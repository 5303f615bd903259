#include "tools/report/report.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/figures.h"
#include "tools/report/output.h"
#include "tools/report/table.h"
#include "tools/report/values.h"

static const char help[] =
    "Usage: ibrik report [OPTIONS] LOG...\n"
    "\n"
    "Compares the GC logs of Ibrik and HotSpot: pauses, utilisation, phases, rates and noise.\n"
    "A log may be compressed with gzip, and - is standard input.\n"
    "\n"
    "  ibrik run '-Xlog:gc*,safepoint:file=gc.log' -jar app.jar\n"
    "  ibrik report gc.log -o report.html\n"
    "\n"
    "  -o, --output FILE   also write FILE, a .html page, .csv or .json; can be repeated\n"
    "  --csv, --json       print that instead of the text\n";

// These map a name to a value, and are compared in one table for all logs.
static const char *const compared_sections[] = {"summary", "pause_percentiles_ms",
                                                "minimum_mutator_utilisation_percent"};
// These map a name to several measures, and have a table for each log.
static const char *const detailed_sections[] = {"pauses_by_cause", "phases", "noise"};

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

static void parse_options(Outputs *outputs, int count, char **arguments) {
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"csv", no_argument, NULL, 'c'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(count, arguments, ":o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'o': words_add(&outputs->files, "%s", optarg); break;
        case 'c': outputs->printed = FORMAT_CSV; break;
        case 'j': outputs->printed = FORMAT_JSON; break;
        case 'h': exit(fputs(help, stdout) < 0);
        case ':': fail("%s needs a file", arguments[optind - 1]);
        default: fail("`report` takes -o, --csv and --json, and no other option; see `ibrik report --help`");
        }
    }
    if (optind == count)
        fail("`report` needs a log of -Xlog:gc; see `ibrik report --help`");
}

int report_command(int count, char **arguments) {
    Outputs outputs = {0};
    parse_options(&outputs, count, arguments);
    outputs_check(&outputs);
    json_t *logs = json_array(), *notes = json_array();
    for (int i = optind; i < count; i++) {
        GcLog *log = gc_log_read(arguments[i]);
        if (log->error)
            fail("%s", log->error);
        json_array_append_new(logs, figures_of_log(log));
        json_array_extend(notes, log->notes);
        gc_log_destroy(log);
    }
    outputs_write(&outputs,
                  &(Findings){json_pack("{so}", "logs", logs), tabulate(logs), flatten(logs), notes});
    return EXIT_SUCCESS;
}
