// A sweep that goes on a stick, and what comes back.
#pragma once

#include "tools/sweep/trial.h"

void stick_sweep_create(const Plan *plan, const Trial *trials, size_t count);
// In the working directory, which holds a copy of a stick's results: if those are a sweep's, adds the folder
// `runs` as a sweep on this computer would have left it, and returns true.
bool stick_sweep_import(void);
