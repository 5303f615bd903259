// Reads the lines about pauses, phases, concurrent cycles and stalls. For gc_log.c.
#pragma once

#include "tools/report/gc_log.h"

void collections_read(GcLog *log, const LogLine *line);
void collections_read_stall(GcLog *log, const LogLine *line);
// Whether a phase of this name runs beside the program.
bool phase_is_concurrent(const char *name);
