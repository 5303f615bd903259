// The stick's STICK_SETTINGS: lines of `NAME = VALUE`, blank lines, and comments that start with #.
#pragma once

#include "kernel/base.h"

enum { SETTINGS_ERROR_SIZE = 256, SETTINGS_VARIABLE_LIMIT = 256 };

typedef struct {
    unsigned format;
    bool checks_itself, shows_view, powers_off;
    unsigned cpu_limit, save_interval, timeout; // the last two in seconds; zero for none
    char *environment[SETTINGS_VARIABLE_LIMIT + 1];
    char error[SETTINGS_ERROR_SIZE]; // empty, or the first mistake with its line
} StickSettings;

// Cuts up `text`, which must last.
void settings_parse(StickSettings *settings, char *text);
