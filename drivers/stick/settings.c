#include "drivers/stick/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "drivers/stick/text.h"
#include "kernel/x86_64/port.h"

enum { NUMBER_LIMIT = 100000000 };

typedef struct {
    const char *name;
    // Returns what it would have needed, or NULL.
    const char *(*set)(void *field, char *value);
    size_t offset;
} Setting;

static const char *set_switch(void *field, char *value) {
    *(bool *)field = strcasecmp(value, "yes") == 0;
    return *(bool *)field || strcasecmp(value, "no") == 0 ? NULL : "yes or no";
}

static const char *set_number(void *field, char *value) {
    char *end;
    unsigned long number = strtoul(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || number > NUMBER_LIMIT)
        return "a whole number";
    *(unsigned *)field = number;
    return NULL;
}

static const char *set_format(void *field, char *value) {
    return set_number(field, value) ?: *(unsigned *)field > STICK_FORMAT ? "a later Ibrik" : NULL;
}

static const char *set_variable(void *field, char *value) {
    char **environment = field;
    size_t name_size = strcspn(value, "=") + 1, index = 0;
    if (*value == '=' || !strchr(value, '='))
        return "NAME=VALUE";
    while (environment[index] && strncmp(environment[index], value, name_size) != 0)
        index++;
    if (index == SETTINGS_VARIABLE_LIMIT)
        return "fewer variables";
    environment[index] = value;
    return NULL;
}

static const Setting table[] = {
    {"format", set_format, offsetof(StickSettings, format)},
    {"self-check", set_switch, offsetof(StickSettings, checks_itself)},
    {"display", set_switch, offsetof(StickSettings, shows_view)},
    {"power-off", set_switch, offsetof(StickSettings, powers_off)},
    {"cpus", set_number, offsetof(StickSettings, cpu_limit)},
    {"save-every", set_number, offsetof(StickSettings, save_interval)},
    {"timeout", set_number, offsetof(StickSettings, timeout)},
    {"env", set_variable, offsetof(StickSettings, environment)},
};

static void apply_line(StickSettings *settings, char *line, unsigned number) {
    const char *name = text_trim(strsep(&line, "="));
    char *value = line ? text_trim(line) : "";
    const Setting *setting = table;
    while (setting < table + COUNT_OF(table) && strcasecmp(setting->name, name) != 0)
        setting++;
    const char *need;
    if (setting == table + COUNT_OF(table))
        snprintf(settings->error, sizeof settings->error,
                 "/" STICK_SETTINGS ", line %u: '%.60s' is not a setting", number, name);
    else if ((need = setting->set((char *)settings + setting->offset, value)))
        snprintf(settings->error, sizeof settings->error,
                 "/" STICK_SETTINGS ", line %u: '%s = %.60s' needs %s", number, setting->name, value, need);
}

// Without a locale, Java would write all but ASCII as question marks.
void settings_parse(StickSettings *settings, char *text) {
    *settings = (StickSettings){.format = STICK_FORMAT, .environment = {"LANG=C.UTF-8"}};
    unsigned number = 1;
    for (char *line; !*settings->error && (line = text_next_line(&text)); number++)
        if (*line && *line != '#')
            apply_line(settings, line, number);
}
