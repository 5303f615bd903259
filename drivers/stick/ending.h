// What follows the program on a stick: its results are saved, and stay on the screen to be read.
#pragma once

#include "drivers/stick/settings.h"
#include "drivers/stick/start.h"

void ending_prepare(const StickSettings *settings, LauncherRole role);
