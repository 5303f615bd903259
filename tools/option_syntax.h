// How the commands' own options are written: `--name`, `--name VALUE` or `--name=VALUE`.
#pragma once

#include "tools/support.h"

bool is_option(const char *argument, const char *name);
// Moves `*arguments` past the option and its value, and returns that. A switch has an empty `value_name`.
const char *take_option(char ***arguments, const char *name, const char *value_name);
// `argument` may be NULL.
bool asks_for_help(const char *argument);
// Ends the command, naming the option, unless the text is such a number.
unsigned parse_whole_number(const char *option, const char *text, unsigned least, unsigned greatest);
// Such as "512M". Zero if it is not a size.
size_t parse_size(const char *text);
