// Minimum mutator utilisation: the least share of any window of a given length that is left to the program.
// It is computed exactly, in one pass and bounded memory. Times are nanoseconds.
#pragma once

#include "kernel/base.h"

typedef struct Utilisation Utilisation;

enum { UTILISATION_WINDOW_COUNT = 16 };
extern const unsigned utilisation_window_milliseconds[UTILISATION_WINDOW_COUNT];

Utilisation *utilisation_create(void); // the caller frees it
// Pauses come in order, and do not overlap.
void utilisation_add_pause(Utilisation *utilisation, int64_t start, int64_t end);
// From 0 to 1, or NAN if such a window held more pauses than are remembered.
double utilisation_minimum(const Utilisation *utilisation, unsigned window_index);
