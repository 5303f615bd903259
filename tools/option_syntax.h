// How the commands' own options are written: `--name`, `--name VALUE` or `--name=VALUE`.
#pragma once

#include "tools/support.h"

bool is_option(const char *argument, const char *name);
// Moves `*arguments` past the option and its value, and returns that. A switch has an empty `value_name`.
const char *take_option(char ***arguments, const char *name, const char *value_name);
// `argument` may be NULL.
bool asks_for_help(const char *argument);
// A line of the help. The manual page and the shell's completion are made from these.
void print_option(const char *name, const char *value_name, const char *description);
// Ends the command, naming the option, unless the text is such a number.
unsigned parse_whole_number(const char *option, const char *text, unsigned least, unsigned greatest);
// Such as "512M". Zero if it is not a size.
size_t parse_size(const char *text);
