// Starts a machine that booted from a stick: its streams, its files, and what it is to run.
#pragma once

#include "kernel/system.h"

typedef enum {
    LAUNCHER_ABSENT,       // a PC
    LAUNCHER_AS_STREAMS,   // `ibrik run --image`, whose channel has been started
    LAUNCHER_WITH_DISPLAY, // the same with --display: the window is as a PC's screen, and the command gets a
                           // copy
} LauncherRole;

void stick_start(Launch *launch, LauncherRole role);
