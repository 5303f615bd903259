// `ibrik run`.
#pragma once

// `arguments` follow `run`, and end with a NULL. Returns the exit status.
int run_command(char **arguments);
