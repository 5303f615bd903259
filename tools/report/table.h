// A table is a JSON object with a "title" and "rows", of which the first holds the headings. A cell is a
// string, a number, a truth value, or null for what is not known.
#pragma once

#include <jansson.h>
#include <stdio.h>

json_t *table_create(json_t *title);
// Returns the new row, an empty array that the table owns.
json_t *table_add_row(json_t *table);
void table_add_member(json_t *row, const json_t *object, const char *key);
// A heading for people from a key for programs: "total_pause_ms" gives "Total pause (ms)".
json_t *table_label(const char *key);

void table_print(FILE *file, const json_t *table);
// RFC 4180. Text that a spreadsheet would take for a formula gets an apostrophe before it.
void table_print_csv(FILE *file, const json_t *table);
