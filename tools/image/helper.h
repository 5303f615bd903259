// The other programs that make and open images, and the temporary folders in which they work.
#pragma once

#include "tools/support.h"

typedef struct {
    const char *package; // the Debian package that has the program
    const char *input;   // NULL for none
    const char *folder;  // where it runs; NULL for the working directory
    bool has_failed;
    char *output; // standard output and standard error together, without the last line end
} Helper;

#define COMMAND(...) ((const char *const[]){__VA_ARGS__, NULL})

// Ends the command only if the program is missing.
void helper_try(Helper *helper, const char *const *command);
// Returns the output. If the program fails, ends the command with "cannot `step`" and that output.
char *helper_run(Helper helper, const char *step, const char *const *command);

// Creates a folder in `parent`, or in the system's place for them if that is NULL. It is removed with all
// that it holds however the command ends: the caller goes on as a child, whose parent waits to do so.
char *scratch_create(const char *parent);
// Creates a file, or replaces it.
void write_text_file(const char *path, const char *text);
