#include "tools/report/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/report/table.h"

#define JSON_STYLE JSON_REAL_PRECISION(15)

extern const char page_markup[], page_script[]; // in page_files.asm

static Format format_of(const char *path) {
    const char *extension = strrchr(path, '.') ? strrchr(path, '.') : "";
    if (!strcasecmp(extension, ".html") || !strcasecmp(extension, ".htm"))
        return FORMAT_PAGE;
    if (!strcasecmp(extension, ".csv"))
        return FORMAT_CSV;
    if (!strcasecmp(extension, ".json"))
        return FORMAT_JSON;
    fail("-o %s: the name must end in .html, .csv or .json", path);
}

static const char *plotting_library(void) {
    static char *library;
    const char *chosen = getenv("IBRIK_CHART_JS");
    const char *path = chosen && *chosen ? chosen : "/usr/share/javascript/chart.js/chart.min.js";
    size_t size;
    Status status = library ? STATUS_OK : read_whole_file(path, &library, &size);
    if (status != STATUS_OK)
        fail("a page needs Chart.js 3: %s: %s; install the Debian package libjs-chart.js, or point "
             "IBRIK_CHART_JS at a chart.min.js",
             path, strerror(status));
    return library;
}

static void check_file(const char *path) {
    if (format_of(path) == FORMAT_PAGE)
        plotting_library();
    char *copy = text_format("%s", path);
    if (access(access(path, F_OK) == 0 ? path : dirname(copy), W_OK) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    free(copy);
}

void outputs_check(const Outputs *outputs) {
    for (size_t i = 0; i < outputs->files.count; i++)
        check_file(outputs->files.items[i]);
}

// With no '<' in it, no name can end the script element that holds the data.
static int write_without_markup(const char *text, size_t size, void *file) {
    for (size_t i = 0; i < size; i++)
        fprintf(file, text[i] == '<' ? "\\u%04x" : "%c", text[i]);
    return 0;
}

static void write_page(FILE *file, const Findings *findings) {
    json_t *all =
        json_pack("{sOsOsO}", "data", findings->data, "tables", findings->tables, "notes", findings->notes);
    fprintf(file, "%s<script id=\"findings\" type=\"application/json\">", page_markup);
    json_dump_callback(all, write_without_markup, file, JSON_STYLE | JSON_COMPACT);
    fprintf(file, "</script>\n<script>%s</script>\n<script>%s</script>\n", plotting_library(), page_script);
    json_decref(all);
}

static void write_text(FILE *file, const json_t *tables) {
    for (size_t i = 0; i < json_array_size(tables); i++) {
        fputs(i ? "\n" : "", file);
        table_print(file, json_array_get(tables, i));
    }
}

static void write_format(FILE *file, const char *name, Format format, const Findings *findings) {
    switch (format) {
    case FORMAT_TEXT: write_text(file, findings->tables); break;
    case FORMAT_CSV: table_print_csv(file, findings->flat); break;
    case FORMAT_PAGE: write_page(file, findings); break;
    case FORMAT_JSON:
        json_dumpf(findings->data, file, JSON_STYLE | JSON_INDENT(2));
        fputc('\n', file);
        break;
    }
    if (fflush(file) != 0 || ferror(file))
        fail("cannot write %s: %s", name, strerror(errno));
}

void outputs_write(const Outputs *outputs, const Findings *findings) {
    for (size_t i = 0; i < outputs->files.count; i++) {
        const char *path = outputs->files.items[i];
        FILE *file = fopen(path, "we");
        if (!file)
            fail("cannot write %s: %s", path, strerror(errno));
        write_format(file, path, format_of(path), findings);
        fclose(file);
    }
    write_format(stdout, "to standard output", outputs->printed, findings);
    for (size_t i = 0; i < json_array_size(findings->notes); i++)
        fprintf(stderr, "ibrik: %s\n", json_string_value(json_array_get(findings->notes, i)));
}
