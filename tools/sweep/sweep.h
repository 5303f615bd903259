// `ibrik sweep`: one program under several JVMs, collectors and heap sizes.
#pragma once

#include "tools/report/output.h"

// As --merge does. `directories` end with a NULL. Returns the exit status.
int sweep_summarise(char **directories, const Outputs *outputs, bool ignores_window);
// `arguments` follow `sweep`, and end with a NULL. Returns the exit status.
int sweep_command(char **arguments);
