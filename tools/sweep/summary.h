// A sweep's results by configuration: means, confidence intervals and lower-bound overheads.
#pragma once

#include "tools/report/output.h"

// `results` is an array that is not empty. Equal ones count once.
Findings summary_of_results(json_t *results, bool ignores_window);
