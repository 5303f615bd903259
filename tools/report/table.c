#include "tools/report/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tools/report/values.h"
#include "tools/support.h"

json_t *table_create(json_t *title) {
    return json_pack("{sos[]}", "title", title, "rows");
}

json_t *table_add_row(json_t *table) {
    json_t *row = json_array();
    json_array_append_new(json_object_get(table, "rows"), row);
    return row;
}

void table_add_member(json_t *row, const json_t *object, const char *key) {
    json_t *member = json_object_get(object, key);
    json_array_append(row, member ? member : json_null());
}

static const char *with_acronyms(const char *key) {
    static const char *const spellings[][2] = {{"jvm", "JVM"}, {"jdk", "JDK"}, {"has_kvm", "KVM"},
                                               {"ipi", "IPI"}, {"smi", "SMI"}, {"tlb-misses", "TLB-misses"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strcmp(key, spellings[i][0]) == 0)
            return spellings[i][1];
    return key;
}

json_t *table_label(const char *key) {
    static const char *const units[][2] = {
        {"_mb_per_s", " (MB/s)"}, {"_ms", " (ms)"}, {"_s", " (s)"}, {"_mb", " (MB)"}, {"_percent", " (%)"}};
    key = with_acronyms(key);
    size_t length = strlen(key);
    const char *unit = "";
    for (size_t i = 0; i < COUNT_OF(units) && !*unit; i++) {
        size_t suffix_length = strlen(units[i][0]);
        if (length > suffix_length && strcmp(key + length - suffix_length, units[i][0]) == 0) {
            length -= suffix_length;
            unit = units[i][1];
        }
    }
    char *text = text_format("%.*s%s", (int)length, key, unit);
    for (char *at = text; (at = strchr(at, '_'));)
        *at = ' ';
    text[0] = (char)toupper((unsigned char)text[0]);
    json_t *label = value_text(text);
    free(text);
    return label;
}

static char *cell_text(const json_t *cell) {
    if (json_is_string(cell))
        return text_format("%s", json_string_value(cell));
    if (json_is_boolean(cell))
        return text_format("%s", json_is_true(cell) ? "yes" : "no");
    if (!json_is_number(cell))
        return text_format("-");
    return text_format("%.*f", json_is_real(cell) ? 3 : 0, json_number_value(cell));
}

static int character_count(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

typedef struct {
    int width;
    bool is_flush_right;
} Column;

static Column measure_column(const json_t *rows, size_t index) {
    Column column = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *cell = json_array_get(json_array_get(rows, i), index);
        char *text = cell_text(cell);
        column.width = MAX(column.width, character_count(text));
        column.is_flush_right |= !json_is_string(cell);
        free(text);
    }
    return column;
}

static void print_row(FILE *file, const json_t *row, const Column *columns) {
    int blanks = 0;
    for (size_t i = 0; i < json_array_size(row); i++) {
        char *text = cell_text(json_array_get(row, i));
        int padding = columns[i].width - character_count(text);
        fprintf(file, "  %*s%s", blanks + (columns[i].is_flush_right ? padding : 0), "", text);
        blanks = columns[i].is_flush_right ? 0 : padding;
        free(text);
    }
    fputc('\n', file);
}

void table_print(FILE *file, const json_t *table) {
    const json_t *rows = json_object_get(table, "rows");
    size_t column_count = json_array_size(json_array_get(rows, 0));
    Column *columns = allocate_zeroed(column_count * sizeof *columns);
    for (size_t i = 0; i < column_count; i++)
        columns[i] = measure_column(rows, i);
    fprintf(file, "%s\n", member_text(table, "title"));
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(file, json_array_get(rows, i), columns);
    free(columns);
}

static void print_csv_text(FILE *file, const char *text) {
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@", first), is_quoted = is_formula || strpbrk(text, "\",;");
    fprintf(file, "%s%s", is_quoted ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fputs(is_quoted ? "\"" : "", file);
}

void table_print_csv(FILE *file, const json_t *table) {
    const json_t *rows = json_object_get(table, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t column = 0; column < json_array_size(row); column++) {
            const json_t *cell = json_array_get(row, column);
            fputs(column ? "," : "", file);
            if (json_is_string(cell))
                print_csv_text(file, json_string_value(cell));
            else if (json_is_number(cell))
                fprintf(file, "%.15g", json_number_value(cell));
        }
        fputc('\n', file);
    }
}
