// The folders of a sweep, which hold a JSON file for each finished run. A file appears whole or not at all,
// so sweeps can be interrupted, and can share a folder.
#pragma once

#include <jansson.h>

#include "kernel/base.h"

// Returns the path of `directory`/`name`, which is created with its parents.
char *results_make_folder(const char *directory, const char *name);
void results_store(const char *folder, const json_t *result);
// NULL if that run has not finished.
json_t *results_find(const char *folder, const char *name);
// Adds a folder's results. Ends the command if one is of another experiment than the array's first.
void results_load(json_t *results, const char *folder);

bool result_has_succeeded(const json_t *result);
