// The search for the least heap in which a program ends with status 0.
#pragma once

#include "tools/sweep/plan.h"

// In megabytes, to within one or 2%. The runs are kept in `folder`, and not repeated.
unsigned minimum_heap_find(const Plan *plan, const char *folder);
