// `ibrik image`, which writes a program and all that it needs into the image of a bootable stick.
#pragma once

#include "tools/support.h"

typedef struct {
    const char *output;
    Words added_paths, variables;
    size_t room;                       // for results; zero to let the Java options decide
    unsigned cpu_count, save_interval; // zero for all, and for none
    bool takes_all_modules, may_lose_results;
    bool is_isolated, powers_off, checks_itself, shows_view;
    const char *kernel;
    char **arguments; // for the JVM; they end with a NULL

    // For a sweep: the text of STICK_RUNS, and the plan that goes with the results.
    const char *runs, *plan;
    unsigned timeout;
    size_t room_for_runs;
} ImageRequest;

// If the next argument is one of the command's options, takes it and returns true.
bool image_take_option(ImageRequest *request, char ***arguments);
// Ends the command if the output cannot be written, or holds what must not be lost.
void image_check_output(const ImageRequest *request);
void image_create(const ImageRequest *request);

// `arguments` follow `image`, and end with a NULL. Returns the exit status.
int image_command(char **arguments);
