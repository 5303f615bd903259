// Runs that repeat exactly. QEMU then has one processor and makes the clock a count of its instructions, so
// the only thing left to vary is how long the host takes to answer a device. Drivers hide that by stopping
// the clock.
#pragma once

#include <sys/stat.h>

#include "kernel/base.h"

extern bool deterministic_is_on;

// Before any device starts. `settings` is the seed, the number of cores and the host's time in nanoseconds,
// with blanks between them.
void deterministic_start(const char *settings);

// The host gives the program's files other numbers and times in each run. These number files in the order in
// which they are met or made, and date all changes of this run at its start. They do nothing in other runs.
void deterministic_settle_attributes(struct stat *attributes);
void deterministic_note_new_file(uint64_t number_on_host);
