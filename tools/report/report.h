// `ibrik report`: the figures of GC logs, side by side.
#pragma once

// `arguments` start with "report". Returns the exit status.
int report_command(int count, char **arguments);
