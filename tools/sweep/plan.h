// The command line of `ibrik sweep`, checked, with every default filled in.
#pragma once

#include "tools/image/image.h"
#include "tools/report/output.h"

typedef struct {
    const char *directory;
    Words jvms, collectors, multiples;
    unsigned first_repetition, last_repetition;
    unsigned minimum_heap; // megabytes; zero if it is to be found
    unsigned timeout;      // seconds
    unsigned seed;
    unsigned cpu_count; // zero for all
    Words run_options;
    bool prints_commands, merges;
    bool ignores_window;      // that the program may mark
    ImageRequest image;       // its output is NULL unless the runs go on a stick
    const char *image_option; // one of `ibrik image` that was given, or NULL
    Outputs outputs;
    char **arguments; // for the JVM, or the folders to merge; they end with a NULL
} Plan;

// `arguments` follow `sweep`, and end with a NULL. Bad input ends the command.
void plan_parse(Plan *plan, char **arguments);
// What follows "hotspot" in the name of a JVM: "25", or nothing for Ibrik's own JDK. NULL for any other JVM.
const char *plan_hotspot_release(const char *jvm);
