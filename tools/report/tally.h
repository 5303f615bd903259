// The count, total and longest of durations, under a bounded number of names.
#pragma once

#include "kernel/base.h"

enum { TALLY_NAME_LIMIT = 96 };

typedef struct {
    char *name;
    size_t name_length;
    uint64_t count;
    int64_t total, longest;
} Tally;

typedef struct {
    Tally tallies[TALLY_NAME_LIMIT + 1]; // in order of appearance; the last takes all further names
    unsigned count;
} Tallies;

void tally_add(Tally *tally, int64_t duration);
void tallies_add(Tallies *tallies, const char *name, size_t name_length, int64_t duration);
void tallies_destroy(Tallies *tallies);
