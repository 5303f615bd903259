#include "tools/option_syntax.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool is_option(const char *argument, const char *name) {
    size_t length = strcspn(argument, "=");
    return strlen(name) == length && strncmp(name, argument, length) == 0;
}

const char *take_option(char ***arguments, const char *name, const char *value_name) {
    const char *equals = strchr(*(*arguments)++, '=');
    if (equals && !*value_name)
        fail("%s takes no value", name);
    if (equals || !*value_name)
        return equals ? equals + 1 : NULL;
    if (!**arguments)
        fail("%s needs a value: %s %s", name, name, value_name);
    return *(*arguments)++;
}

bool asks_for_help(const char *argument) {
    return argument && (!strcmp(argument, "--help") || !strcmp(argument, "-h"));
}

void print_option(const char *name, const char *value_name, const char *description) {
    enum { SYNOPSIS_WIDTH = 20 };
    printf("  %s %-*s %s\n", name, SYNOPSIS_WIDTH - (int)strlen(name), value_name, description);
}

unsigned parse_whole_number(const char *option, const char *text, unsigned least, unsigned greatest) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < least || number > greatest)
        fail("%s needs a number from %u to %u, not '%s'", option, least, greatest, text);
    return number;
}

size_t parse_size(const char *text) {
    static const char units[] = "KMGT";
    char *unit;
    size_t size = strtoull(text, &unit, 10);
    if (!isdigit((unsigned char)*text))
        return 0;
    if (!*unit)
        return size;
    const char *known = strchr(units, toupper((unsigned char)*unit));
    if (!known || (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
        return 0;
    return __builtin_mul_overflow(size, KIB << 10 * (known - units), &size) ? SIZE_MAX : size;
}
