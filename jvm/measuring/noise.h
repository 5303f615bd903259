// -Xlog:noise: what disturbed each core during the window, and what the hardware counted. For window.c.
#pragma once

#include "jvm/measuring/window.h"

void noise_start(void);
void noise_begin(void);
void noise_end(void);
void noise_report(Window window);
