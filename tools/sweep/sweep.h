// `ibrik sweep`: one program under several JVMs, collectors and heap sizes.
#pragma once

// `arguments` follow `sweep`, and end with a NULL. Returns the exit status.
int sweep_command(char **arguments);
