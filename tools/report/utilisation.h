// Minimum mutator utilisation: the least share of any window of a given length that is left to the program.
// It is computed exactly, in one pass and bounded memory. Times are nanoseconds.
#pragma once

#include "kernel/base.h"

typedef struct Utilisation Utilisation;

enum { UTILISATION_WINDOW_COUNT = 16 };
extern const unsigned utilisation_window_milliseconds[UTILISATION_WINDOW_COUNT];

// The caller frees these two.
Utilisation *utilisation_create(void);
Utilisation *utilisation_copy(const Utilisation *original);
// Pauses come in about the order of their ends. Time in which they overlap counts once.
void utilisation_add_pause(Utilisation *utilisation, int64_t start, int64_t end);
// From 0 to 1, or NAN if such a window held more pauses than are remembered.
double utilisation_minimum(const Utilisation *utilisation, unsigned window_index);
