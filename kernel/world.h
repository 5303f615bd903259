// The idle thread's side of cpu_stop_world.
#pragma once

#include "kernel/core.h"

// Answers REQUEST_STOP: does stopped-world work until the world resumes.
void world_join(Core *core);
// Halts an idle core, which meanwhile counts as stopped whenever the world is. May return early.
void world_halt(Core *core);
