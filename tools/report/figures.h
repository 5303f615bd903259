// A log's figures, as the JSON object that docs/reports.md describes. Every form of output is made from it.
#pragma once

#include "tools/report/gc_log.h"

json_t *figures_of_log(const GcLog *log);
