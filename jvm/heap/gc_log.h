// The collector's lines of -Xlog, in HotSpot's words. All of this may block, so none of it runs in a pause.
#pragma once

#include "jvm/heap/cycle.h"

void gc_log_start(void);
void gc_log_pause(const Pause *pause);
void gc_log_finish(void);

// For cycle.c. `phase->end` is zero when it has just begun.
void gc_log_cycle_start(const Cycle *cycle);
void gc_log_cycle_phase(const Cycle *cycle, const Phase *phase);
void gc_log_cycle_end(const Collection *cycle, size_t allocated_bytes, bool is_aborted);
void gc_log_stall(const Phase *stall, const char *thread_name);
