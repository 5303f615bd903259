// The threads that drivers keep. They stay off the cores that are set aside for the program.
#pragma once

#include "kernel/thread.h"

// The thread runs for good. Unless `started` is NULL, it has the thread before that runs.
Status service_start(Thread **started, const char *name, void (*serve)(void *argument), void *argument);
