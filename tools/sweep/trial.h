// One run of a sweep, and the result that docs/sweeps.md describes.
#pragma once

#include "tools/sweep/child.h"
#include "tools/sweep/plan.h"

typedef struct {
    const char *jvm, *collector;
    const char *multiple; // as the user wrote it
    unsigned heap;        // megabytes
    unsigned repetition;
} Trial;

// Such as "booted-Serial-64M-3". The caller frees it.
char *trial_name(const Trial *trial);
// The JDK that it runs on. The caller frees it.
char *trial_java_home(const Trial *trial);
// What all the results of a sweep have in common.
json_t *trial_experiment(const Plan *plan);
// The steps of trial_perform before and after the run, for one that happens elsewhere.
void trial_add_java_options(Words *command, const Trial *trial, const char *log_path);
json_t *trial_describe(const Trial *trial, const Plan *plan, const Words *command);
void trial_conclude(json_t *result, Ending ending, const char *log_path, const char *output_path);
// Leaves the log and the output in `folder`, tells standard error how it went, and returns the result.
json_t *trial_perform(const Trial *trial, const Plan *plan, const char *folder);
