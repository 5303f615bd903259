// -XX:TimelineFile: the kernel's events, written at exit in Chrome's trace format.
#pragma once

#include "jvm/heap/collection.h"
#include "jvm/measuring/window.h"

// Opens the file and makes the buffers. Says why and exits if it cannot.
void timeline_start(void);
void timeline_write(Window window);

// Gives the calling thread its Java name on the timeline, unless it has one. Can collect.
void timeline_name_thread(JavaThread *thread);
// Never blocks.
void timeline_record_pause(const Pause *pause);
