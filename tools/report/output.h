// Writes a command's findings as text, CSV, JSON or a page.
#pragma once

#include <jansson.h>

#include "tools/support.h"

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_PAGE } Format;

typedef struct {
    Format printed; // on standard output
    Words files;
} Outputs;

typedef struct {
    json_t *data;   // the JSON output, from which the page also draws its charts
    json_t *tables; // for the text and the page
    json_t *flat;   // one table, for CSV
    json_t *notes;  // for standard error and the page
} Findings;

// Ends the command at once, before any long work, if a file cannot be written.
void outputs_check(const Outputs *outputs);
void outputs_write(const Outputs *outputs, const Findings *findings);
