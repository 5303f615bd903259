// The collector's lines of -Xlog, in HotSpot's words. All of this may block, so none of it runs in a pause.
#pragma once

#include "jvm/heap/collection.h"

void gc_log_start(void);
void gc_log_pause(const Pause *pause);
void gc_log_finish(void);
